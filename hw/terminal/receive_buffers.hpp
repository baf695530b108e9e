// The buffers of the terminals that FabricParams::receivers lists.
//
// A flit waits here until its terminal takes it, and its credit returns only then, so the last router's
// credit counters bound the buffer. A terminal works on each flit for 1/rate cycles, fractions included, and
// the flit counts as taken in the cycle in which that work starts. Each VC set is taken in order of arrival,
// and the sets take turns, so that a backlog of requests never holds up a reply.
#pragma once

#include <map>
#include <vector>

#include "flitwave/hw/link/link.hpp"
#include "flitwave/models/core/fifo.hpp"
#include "flitwave/models/routing/vc_map.hpp"

namespace flitwave {

class ReceiveBuffers {
 public:
  ReceiveBuffers(const VcMap& vc_map, unsigned vc_sets) : vc_map_(vc_map), vc_sets_(vc_sets) {}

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
        : owner_(owner), inlet_(inlet), rate_(rate), queues_(owner.vc_sets_) {}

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
    double rate_;
    std::vector<Queue> queues_;  // one per VC set
    std::size_t next_queue_ = 0;
    bool awake_ = false;

    // Times are counted from the start of an unbroken run of flits, so that rounding never adds up.
    Cycle run_start_ = 0;
    std::uint64_t run_flits_ = 0;
  };

  const VcMap& vc_map_;
  unsigned vc_sets_;
  std::map<TerminalId, Buffer> buffers_;
  std::vector<Buffer*> busy_;
};

}  // namespace flitwave
