// The room in an input port whose VCs each have a buffer of their own, and borrow from one that they share.
#pragma once

#include <algorithm>

#include "flitwave/models/core/types.hpp"

namespace flitwave {

struct SharedBuffer {
  FlitCount flits = 0;
  std::uint16_t vcs = 0;

  /// The most that one VC can hold. A port of no depth is unconnected.
  FlitCount vc_capacity(FlitCount depth) const { return depth == 0 ? 0 : depth + flits; }

  /// Whether a port has this VC, and room in it for another flit. Each VC owns `depth` flits of room, the
  /// port holds `held` flits, and flits_in(Vc) gives those of each VC.
  bool has_room(Vc vc, FlitCount depth, FlitCount held, auto flits_in) const {
    if (vc >= vcs) return false;
    if (flits_in(vc) < depth) [[likely]] {
      return true;
    }
    return can_lend(depth, held, flits_in);
  }

  /// Whether a VC that has filled its own room can borrow more.
  [[gnu::noinline]] bool can_lend(FlitCount depth, FlitCount held, auto flits_in) const {
    if (held < vc_capacity(depth)) return true;
    FlitCount lent = 0;
    for (Vc vc = 0; vc < vcs; ++vc) lent += std::max(flits_in(vc), depth) - depth;
    return depth + lent < vc_capacity(depth);
  }
};

}  // namespace flitwave
