// Host memory for the flits in all the input buffers of a fabric.
//
// Most buffers are empty at any time. Giving each its full depth would take most of a fabric's memory, and
// spread a few flits over many cache lines. So a buffer is a list of places in this pool, and its depth is
// only a bound on its length.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "flitwave/hw/core/flit.hpp"

namespace flitwave {

class FlitPool {
 public:
  using Place = std::uint32_t;

  /// This place is never lent, but may be read and linked from, which spares an empty list a branch.
  static constexpr Place kNowhere = 0;

  /// Invalidates references into the pool.
  Place add(const Flit& flit) {
    if (spare_ == kNowhere) [[unlikely]] {
      grow();
    }
    flits_[spare_] = flit;
    return std::exchange(spare_, next_[spare_]);
  }

  /// Returns the place that followed it. The place is the next to be lent, as it is still in the cache.
  Place remove(Place place) { return std::exchange(next_[place], std::exchange(spare_, place)); }

  void link(Place earlier, Place later) { next_[earlier] = later; }
  const Flit& flit(Place place) const { return flits_[place]; }

  /// The output VCs that a head may ask for, once it is routed.
  VcMask& allowed_vcs(Place place) { return allowed_vcs_[place]; }

 private:
  [[gnu::noinline, gnu::cold]] void grow() {
    const std::size_t before = flits_.size();
    flits_.resize(before + before / 4 + 64);
    next_.resize(flits_.size());
    allowed_vcs_.resize(flits_.size());
    for (std::size_t place = flits_.size(); place-- > before;) remove(static_cast<Place>(place));
  }

  Place spare_ = kNowhere;  // the first of a list
  std::vector<Flit> flits_{1};
  std::vector<Place> next_{kNowhere};
  std::vector<VcMask> allowed_vcs_{0};
};

}  // namespace flitwave
