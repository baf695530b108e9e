// The router's microarchitecture, and the timing that follows from it.
#pragma once

#include <algorithm>
#include <optional>

#include "flitwave/hw/alloc/allocators.hpp"
#include "flitwave/hw/alloc/class_arbiter.hpp"
#include "flitwave/hw/core/core_clock.hpp"
#include "flitwave/hw/core/link_timing.hpp"
#include "flitwave/hw/core/switch_traits.hpp"
#include "flitwave/models/core/pace.hpp"
#include "flitwave/models/routing/routing.hpp"
#include "flitwave/models/routing/vc_map.hpp"

namespace flitwave {

/// Steps of the core per stage, which are cycles unless it has a speed-up. Every stage is pipelined: it
/// accepts new work in each cycle.
struct Pipeline {
  Delay route = 1;         // 0 is lookahead routing
  Delay vc_alloc = 1;      // 0 allocates a VC in the same cycle as the switch
  Delay switch_alloc = 1;  // at least 1
  Delay crossbar = 1;
  Delay credit = 0;  // cycles to process a returned credit
};

/// As RouterParams::output_fifo_flits, a FIFO that only the link's credits bound.
inline constexpr FlitCount kUnlimitedFifo = ~FlitCount{0};

struct RouterParams {
  Switching switching = Switching::wormhole;
  unsigned vcs = 4;
  unsigned vc_sets = 1;                   // of each traffic class, such as requests and replies
  std::optional<FlitCount> buffer_flits;  // per VC; none sizes each buffer to its link
  FlitCount shared_flits = 0;             // per port, on top of each VC's own
  FlitCount longest_packet = 1;           // a buffer must hold it, unless switching is wormhole
  unsigned flit_bytes = 16;
  Pipeline pipeline;
  AllocatorKind vc_allocator = kInputFirst;
  AllocatorKind switch_allocator = kInputFirst;
  ArbiterKind arbiter = ArbiterKind::round_robin;
  unsigned allocator_iterations = 1;
  unsigned input_speedup = 1;
  bool speculative = false;
  bool wait_for_tail_credit = false;
  bool hold_switch = false;
  bool allow_deadlock = false;  // accept fewer VCs than the routing needs
  Queueing queueing = Queueing::input;
  double speedup = 1;                              // of a combined switch's core
  std::optional<FlitCount> output_buffer_flits;    // per output VC; none sizes them to the packets
  std::optional<FlitCount> terminal_buffer_flits;  // in place of buffer_flits, on terminals' links
  std::vector<std::optional<FlitCount>>
      tier_buffer_flits;              // likewise, for each tier of links between routers
  std::vector<TrafficClass> classes;  // empty if all traffic is alike
  Injection injection = Injection::interleaved;

  /// If given, a flit needs its link's credit to cross, and each output has one FIFO in place of its queues.
  std::optional<FlitCount> output_fifo_flits;

  unsigned crossbar_inputs_per_port() const { return std::min(input_speedup, vcs); }
  const SwitchTraits& traits() const { return traits_of(switching); }
  bool moves_whole_packets() const { return traits().moves_whole_packets; }
  bool has_output_queues() const { return queueing == Queueing::combined || queueing == Queueing::output; }

  CoreClock core_clock(const Topology& topology) const {
    return CoreClock(queueing == Queueing::output ? topology.radix() : speedup);
  }

  /// Traffic class c has the VC sets from c * vc_sets on.
  unsigned class_count() const { return std::max<unsigned>(classes.size(), 1); }
  unsigned all_vc_sets() const { return class_count() * vc_sets; }

  /// Whether the classes list their VCs. A VC may then carry several, so the switch keeps nothing for each
  /// class, and knows only each packet's priority.
  bool classes_list_vcs() const { return !classes.empty() && classes.front().vcs != 0; }

  /// The classes that the switch tells apart by their VCs.
  std::span<const TrafficClass> vc_owners() const {
    return classes_list_vcs() ? std::span<const TrafficClass>() : classes;
  }
  unsigned owner_count() const { return std::max<unsigned>(vc_owners().size(), 1); }

  /// Whether the allocators must weigh each packet by `rank_of`.
  bool ranks_packets() const {
    return classes_list_vcs() &&
           std::ranges::adjacent_find(classes, std::not_equal_to(), &TrafficClass::priority) != classes.end();
  }

  /// How many classes are more urgent than this VC set's.
  unsigned rank_of(VcSet set) const {
    const unsigned own = classes[set / vc_sets].priority;
    return std::ranges::count_if(classes, [own](const TrafficClass& each) { return each.priority > own; });
  }

  /// The VCs of each VC set.
  std::vector<VcMask> vcs_of_sets() const;
  VcMap vc_map(const Routing& routing) const;

  /// Traffic that names no class takes the first of those with the lowest priority.
  TrafficClassId default_class() const {
    return static_cast<TrafficClassId>(std::ranges::min_element(classes, {}, &TrafficClass::priority) -
                                       classes.begin());
  }

  /// Throws ParameterError if no class has this name.
  TrafficClassId class_named(std::string_view name) const;

  /// Which of `vc_owners` has this VC.
  TrafficClassId class_of(Vc vc) const {
    return vc_owners().empty() ? 0 : static_cast<TrafficClassId>(((vc + 1U) * classes.size() - 1) / vcs);
  }

  /// Steps from winning a VC to bidding for the switch. Speculation overlaps the two allocations.
  Delay vc_to_switch_delay() const {
    return pipeline.vc_alloc - (speculative ? std::min(pipeline.vc_alloc, pipeline.switch_alloc) : 0);
  }

  /// Cycles from leaving the last queue to entering the wire. A switch that deflects decides as a flit
  /// arrives.
  Delay output_delay() const {
    return traits().deflects     ? head_delay()
           : has_output_queues() ? 1
                                 : pipeline.switch_alloc + pipeline.crossbar;
  }

  /// Steps from winning the switch to leaving the core. An output-queued switch allocates as a flit arrives.
  Delay crossing_delay() const {
    return queueing == Queueing::output ? head_delay() : pipeline.switch_alloc + pipeline.crossbar;
  }

  /// Steps that an unhindered head spends in a router.
  Delay head_delay() const {
    return pipeline.route + vc_to_switch_delay() + pipeline.switch_alloc + pipeline.crossbar;
  }

  /// The timing of a link that leaves a router.
  LinkTiming output_timing(Delay wire, double rate = 1) const {
    return {output_delay(), wire, pipeline.credit, serialisation_delay(rate)};
  }

  /// The depth of each VC's own buffer at the far end of a link that leaves a router. A terminal's link into
  /// its router has the same depth as the one back.
  FlitCount buffer_depth(const Wire& wire, double rate) const;

  FlitCount output_buffer_depth() const;

  /// The shallowest depth that is not left to `auto`.
  std::optional<FlitCount> shallowest_given_buffer() const;

  unsigned vc_classes(const Routing& routing) const {
    const RoutingTraits& of = routing.traits();
    return !traits().uses_credits ? 1 : of.escape_classes > 0 ? of.escape_classes + 1 : of.vc_classes;
  }

  /// The fewest VCs with which this routing cannot deadlock.
  unsigned vcs_needed(const Routing& routing) const;

  /// Throws ParameterError unless a router with these parameters can serve the routing.
  void validate(const Routing& routing) const;
};

/// A count in RouterParams, with the range that both `validate` and the scenario reader hold it to.
struct RouterCount {
  const char* name;
  unsigned RouterParams::*member;
  unsigned least;
  unsigned most;
};

inline constexpr auto kRouterCounts = std::to_array<RouterCount>({
    {"input_speedup", &RouterParams::input_speedup, 1, kMaxVcs},
    {"allocator_iterations", &RouterParams::allocator_iterations, 1, kMaxPorts},
});

}  // namespace flitwave
