// The buffers of the terminals that FabricParams::receivers lists.
//
// A flit waits here until its terminal takes it, and its credit returns only then, so the last router's
// credit counters bound the buffer. A terminal works on each flit for 1/rate cycles, fractions included, and
// the flit counts as taken in the cycle in which that work starts. Each VC set is taken in order of arrival,
// and the sets of the traffic class that is due take turns, so that a backlog of requests never holds up a
// reply.
#pragma once

#include <map>
#include <vector>

#include "flitwave/hw/core/fabric_config.hpp"
#include "flitwave/hw/link/link.hpp"
#include "flitwave/models/core/fifo.hpp"

namespace flitwave {

class ReceiveBuffers {
 public:
  explicit ReceiveBuffers(const FabricConfig& config) : config_(config) {}

  /// Puts a buffer at the far end of a terminal's link. The flits that are taken from it go to `inlet`.
  void add(TerminalId terminal, double rate, Link& link, FlitInlet& inlet);

  /// While a VC set is held, the terminal takes none of its flits. The terminal must have a buffer.
  void hold(TerminalId terminal, VcSet set, bool held);

  /// Whether some terminal has flits that it will take.
  bool busy() const { return !busy_.empty(); }

  /// Appends the flits that the terminals take in this cycle.
  void take(Cycle now, std::vector<FlitArrival>& taken);

  void reset();

 private:
  class Buffer final : public FlitReceiver {
   public:
    Buffer(ReceiveBuffers& owner, double rate, FlitInlet& inlet)
        : owner_(owner),
          inlet_(inlet),
          pacer_(rate),
          classes_(owner.config_.router.classes),
          queues_(owner.config_.router.all_vc_sets()),
          turns_(owner.config_.router.class_count()) {}

    void receive_flit(Port port, Flit flit) override;
    void hold(VcSet set, bool held);

    /// Returns false, and sleeps, once it has no flit to take.
    bool cycle(Cycle now, std::vector<FlitArrival>& taken);
    void reset();

   private:
    struct Queue {
      Fifo<Flit> flits;
      bool held = false;

      bool ready() const { return !held && !flits.empty(); }
    };

    void wake();

    ReceiveBuffers& owner_;
    FlitInlet& inlet_;
    Pacer pacer_;
    ClassArbiter classes_;
    std::vector<Queue> queues_;  // one per VC set
    std::vector<VcSet> turns_;   // per traffic class, which of its sets goes next
    bool awake_ = false;
  };

  const FabricConfig& config_;
  std::map<TerminalId, Buffer> buffers_;
  std::vector<Buffer*> busy_;
};

}  // namespace flitwave
