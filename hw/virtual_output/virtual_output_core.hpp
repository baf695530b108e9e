// The core of a switch with virtual output queues.
//
//   flits -> route -> virtual output queues -> switch allocation -> output VC -> crossbar -> flits
//
// A head is routed as it arrives, and may bid once the route and vc_alloc stages have passed. Every queue
// whose front flit could leave bids for its output, so the allocator sees all that each input holds. A head
// takes its output VC only on winning the switch. An output grants one flit a cycle, so heads never compete
// for a VC.
#pragma once

#include "flitwave/hw/blocks/crossbar_scheduler.hpp"
#include "flitwave/hw/blocks/routing_unit.hpp"
#include "flitwave/hw/blocks/virtual_output_queues.hpp"
#include "flitwave/hw/core/switch_site.hpp"
#include "flitwave/hw/switch/queue_state.hpp"
#include "flitwave/hw/switch/switch_observer.hpp"

namespace flitwave {

class VirtualOutputCore {
 public:
  using Queue = VirtualOutputQueues::Queue;

  explicit VirtualOutputCore(const SwitchSite& site);

  /// One clock cycle. Returns whether any flit is left, and throws CheckError.
  bool step(Cycle now);

  void connect(Port port, FlitReceiver* owner, CreditPort upstream, const FlitPort& downstream);

  /// Takes a flit that can be used in cycle `now`.
  void receive_flit(Port port, Flit flit, Cycle now);
  std::span<CreditCounter> output_vcs(Port port) { return credits_.output_vcs(port); }

  /// False if that VC has no credit outstanding.
  [[nodiscard]] bool receive_credit(Port port, Vc vc);

  void reset();
  void add_observer(SwitchObserver& observer);
  void remove_observer(SwitchObserver& observer);
  SwitchCounters counters(Cycle now) const;
  void clear_counters(Cycle now);
  std::uint64_t flits_sent(Port port) const { return credits_.flits_sent(port); }
  void list_queues(Cycle now, std::vector<QueueState>& queues) const;

  /// Between cycles, a queue that is able to send reads as `lost_switch`.
  Activity activity_of(const Queue& queue, Cycle now) const;
  const VirtualOutputQueues& inputs() const { return inputs_; }
  const CreditCounters& credits() const { return credits_; }

 private:
  struct Arrival {
    Port port;
    Flit flit;
  };

  void queue_arrivals(Cycle now);
  VirtualOutputQueues::Entry& route_head(Port port, const Flit& head, Cycle now);
  void allocate_switch(Cycle now);
  void give_output_vcs();
  void report_grants();
  void traverse_crossbar(Cycle now);

  /// What keeps a queue from bidding, or `lost_switch` if nothing does.
  Activity obstacle_of(const Queue& queue, Cycle now) const;
  FlitCount room_needed(const Queue& queue) const {
    return params_.moves_whole_packets() ? queue.front().length : 1;
  }
  bool may_start(const Queue& queue) const {
    return params_.moves_whole_packets() || inputs_.can_finish(queue);
  }
  void wait_as_a_head(const Queue& queue, QueueState& state) const;
  Queue& queue_of(const Crossing& grant) { return inputs_.queue(grant.input, grant.vc, grant.output); }

  void notify(auto event, const auto&... arguments) const {
    if (observers_.any()) observers_.notify(event, arguments...);
  }

  const RouterParams& params_;
  PacketPool& packets_;
  Workspace& workspace_;
  VirtualOutputQueues inputs_;
  CreditCounters credits_;
  RoutingUnit routing_unit_;
  CrossbarScheduler scheduler_;
  std::vector<Vc> next_output_vc_;  // per port: the VCs are given out in rotation
  std::vector<Arrival> arrivals_;
  std::vector<Crossing> grants_;  // of this cycle, until the flits move
  Stalls stalls_;
  Observers observers_;
};

}  // namespace flitwave
