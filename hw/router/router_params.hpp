// The router's microarchitecture, and the timing that follows from it.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "flitwave/hw/alloc/allocators.hpp"
#include "flitwave/hw/link/link_timing.hpp"
#include "flitwave/models/routing/routing.hpp"

namespace flitwave {

enum class Switching : std::uint8_t { wormhole, virtual_cut_through, store_and_forward, deflection };
inline constexpr std::array<Named<Switching>, 4> kSwitchings{
    {{"wormhole", Switching::wormhole},
     {"virtual_cut_through", Switching::virtual_cut_through},
     {"store_and_forward", Switching::store_and_forward},
     {"deflection", Switching::deflection}}};

/// Cycles per stage. Every stage is pipelined: it accepts new work in each cycle.
struct Pipeline {
  Delay route = 1;         // 0 is lookahead routing
  Delay vc_alloc = 1;      // 0 allocates a VC in the same cycle as the switch
  Delay switch_alloc = 1;  // at least 1
  Delay crossbar = 1;
  Delay credit = 0;  // to process a returned credit
};

struct RouterParams {
  Switching switching = Switching::wormhole;
  unsigned vcs = 4;
  unsigned vc_sets = 1;
  std::optional<FlitCount> buffer_flits;  // per VC; none sizes each buffer to its link
  FlitCount shared_flits = 0;             // per port, on top of each VC's own
  FlitCount longest_packet = 1;           // a buffer must hold it, unless switching is wormhole
  unsigned flit_bytes = 16;
  Pipeline pipeline;
  AllocatorKind vc_allocator;
  AllocatorKind switch_allocator;
  ArbiterKind arbiter = ArbiterKind::round_robin;
  unsigned allocator_iterations = 1;
  unsigned input_speedup = 1;
  bool speculative = false;
  bool wait_for_tail_credit = false;
  bool hold_switch = false;
  bool allow_deadlock = false;  // accept fewer VCs than the routing needs

  unsigned crossbar_inputs_per_port() const { return std::min(input_speedup, vcs); }
  bool moves_whole_packets() const { return switching != Switching::wormhole && !bufferless(); }

  /// Its only VCs and buffers are those that terminals send into, and it has no allocators.
  bool bufferless() const { return switching == Switching::deflection; }

  /// Cycles from winning a VC to bidding for the switch. Speculation overlaps the two allocations.
  Delay vc_to_switch_delay() const {
    return pipeline.vc_alloc - (speculative ? std::min(pipeline.vc_alloc, pipeline.switch_alloc) : 0);
  }

  /// Cycles from winning the switch to entering the wire. A bufferless switch decides as a flit arrives.
  Delay output_delay() const {
    return bufferless() ? head_delay() : pipeline.switch_alloc + pipeline.crossbar;
  }

  /// Cycles that an unhindered head spends in a router.
  Delay head_delay() const {
    return pipeline.route + vc_to_switch_delay() + pipeline.switch_alloc + pipeline.crossbar;
  }

  /// The timing of a link that leaves a router.
  LinkTiming output_timing(Delay wire) const { return {output_delay() + wire, 1 + wire + pipeline.credit}; }

  /// The timing of a link that leaves a terminal, which has one output stage and none for credits.
  static LinkTiming injection_timing(Delay wire) { return {1 + wire, 1 + wire}; }

  /// Each VC's own buffer at the far end of a wire.
  FlitCount buffer_behind(Delay wire) const {
    constexpr FlitCount kShallowest = 8;
    if (buffer_flits) return *buffer_flits;
    return std::max(
        {kShallowest, output_timing(wire).credit_loop(), moves_whole_packets() ? longest_packet : 1});
  }

  unsigned vc_classes(const Routing& routing) const { return bufferless() ? 1 : routing.traits().vc_classes; }

  /// The fewest VCs with which this routing cannot deadlock.
  unsigned vcs_needed(const Routing& routing) const { return vc_classes(routing) * vc_sets; }

  /// Throws ParameterError unless a router with these parameters can serve the routing.
  void validate(const Routing& routing) const;
};

}  // namespace flitwave
