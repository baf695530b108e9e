// Fat tree: a k-ary n-tree, with n levels of k^(n-1) routers and k terminals on each router of level 0.
//
// Router id = level * k^(n-1) + position. Ports 0 .. k-1 lead down and k .. 2k-1 up; the links between levels
// l and l + 1 change digit l of the position. A packet climbs by any port to a common ancestor, and never
// climbs again, so one lane is enough.
#pragma once

#include "flitwave/models/topology/wired.hpp"

namespace flitwave {

struct FatTreeParams {
  unsigned degree = 2;
  std::vector<Delay> level_delays;  // above each level but the top
  Delay terminal_delay = 1;
};

class FatTree final : public WiredTopology {
 public:
  explicit FatTree(const FatTreeParams& params);

  std::string description() const override;
  unsigned diameter() const override { return 2 * top_; }
  std::span<const RouterId> intermediates(RouterId /*source*/) const override { return roots_; }

 private:
  void list_exits(const HopQuery& query, Exits& exits) const override;

  unsigned degree_;
  unsigned top_;
  std::vector<RouterId> leaves_under_{1};  // per level, the leaves under one of its routers
  std::vector<RouterId> roots_;
};

}  // namespace flitwave
