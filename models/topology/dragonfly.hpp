// Dragonfly: groups of fully linked routers, with global links between every two groups.
//
// Router id = group * routers_per_group + index. After its terminals, a router's ports lead to the rest of
// its group in order, and then to other groups. A group's global link j leaves its router j / global_links,
// for a group that the wiring picks by j mod (groups - 1). Links that cannot be shared evenly among the
// groups are left out.
//
// A minimal path is at most a local, a global and a local hop. The first local hop takes lane 0 and the last
// lane 1, so no packet waits for a global link from lane 1 of a local one. A global hop, or a
// path within one group, may take either lane, unless the lanes are fixed.
#pragma once

#include "flitwave/models/topology/wired.hpp"

namespace flitwave {

/// Where the links 0, 1, 2, ... of group g lead.
enum class GlobalWiring : std::uint8_t {
  relative,   // to g + 1, g + 2, g + 3, ...
  absolute,   // to 0, 1, 2, ..., passing over g
  circulant,  // to g + 1, g - 1, g + 2, ...
};
inline constexpr auto kGlobalWirings =
    std::to_array<Named<GlobalWiring>>({{"relative", GlobalWiring::relative},
                                        {"absolute", GlobalWiring::absolute},
                                        {"circulant", GlobalWiring::circulant}});

struct DragonflyParams {
  unsigned routers_per_group = 4;
  unsigned global_links = 2;  // per router
  unsigned groups = 9;
  Delay local_delay = 1;
  Delay global_delay = 1;
  TerminalParams terminals;
  GlobalWiring wiring = GlobalWiring::relative;
  bool fixed_lanes = false;  // lane 0 until a packet leaves its group, and lane 1 from there to its terminal

  unsigned most_groups() const { return routers_per_group * global_links + 1; }
};

/// The global links that one group uses: the most that it can share evenly among the other groups.
unsigned global_links_in_use(const DragonflyParams& params);

class Dragonfly final : public WiredTopology {
 public:
  explicit Dragonfly(const DragonflyParams& params);

  std::string description() const override;
  unsigned diameter() const override { return diameter_; }
  unsigned longest_leg() const override { return params_.routers_per_group == 1 ? 1 : 3; }
  VcClass lanes() const override { return params_.routers_per_group == 1 ? 1 : 2; }
  PathTraits path_traits() const override { return {.fixed_lanes = params_.fixed_lanes}; }

  unsigned groups() const { return params_.groups; }
  unsigned group_of(RouterId router) const { return router / params_.routers_per_group; }

 private:
  void list_exits(const HopQuery& query, Exits& exits) const override;

  DragonflyParams params_;
  unsigned diameter_;
};

}  // namespace flitwave
