// The core of a bufferless (hot-potato) switch: every flit that arrives from a router leaves in a fixed time,
// by some link.
//
//   flits -> rank by age -> assign ports -> crossbar -> flits
//
// Flits travel on their own, and the terminal puts each packet together again. The oldest flit in the fabric
// always gets a port that brings it nearer, so none can circle for ever. A terminal's flits wait in a short
// queue, against credits, for a port that the others have left free. Links between routers carry no credits.
#pragma once

#include <vector>

#include "flitwave/hw/blocks/crossbar.hpp"
#include "flitwave/hw/core/switch_site.hpp"
#include "flitwave/hw/deflection/port_assigner.hpp"
#include "flitwave/hw/switch/queue_state.hpp"
#include "flitwave/hw/switch/switch_observer.hpp"
#include "flitwave/models/core/fifo.hpp"

namespace flitwave {

class DeflectionCore {
 public:
  explicit DeflectionCore(const SwitchSite& site);

  /// One clock cycle. Returns whether any flit is left, and throws CheckError.
  bool step(Cycle now);

  void connect(Port port, FlitReceiver* owner, CreditPort upstream, const FlitPort& downstream);

  /// Takes a flit that can be used in cycle `now`. Throws CheckError.
  void receive_flit(Port port, Flit flit, Cycle now);

  /// Terminals return credits, but they always accept, so the switch has no use for them.
  static std::span<CreditCounter> output_vcs(Port /*port*/) { return {}; }
  static bool receive_credit(Port /*port*/, Vc /*vc*/) { return true; }

  void reset();
  void add_observer(SwitchObserver& observer) { observers_.add(observer); }
  void remove_observer(SwitchObserver& observer) { observers_.remove(observer); }
  const SwitchCounters& counters(Cycle /*now*/) const { return counters_; }
  void clear_counters(Cycle now);
  std::uint64_t flits_sent(Port port) const { return ports_[port].downstream.flits_sent(); }
  void list_queues(Cycle now, std::vector<QueueState>& queues) const;

 private:
  struct PortState {
    bool from_terminal = false;
    CreditPort upstream;
    FlitPort downstream;
    Fifo<Departure> injection_queue;
    PacketId latest_sent = 0;
  };

  void rank_by_age();
  bool try_to_send(Departure departure, bool may_wait);
  void forward_arrivals();
  void inject();

  const FabricConfig& config_;
  PacketPool& packets_;
  RouterId id_;
  PortAssigner assigner_;
  Crossbar<Width::any> crossbar_;
  std::vector<PortState> ports_;
  std::vector<Departure> contenders_;  // this cycle's flits: first those from routers, then from terminals
  std::size_t queued_flits_ = 0;
  SwitchCounters counters_;
  Observers observers_;
};

}  // namespace flitwave
