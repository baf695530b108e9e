// Slim Fly: the McKay-Miller-Siran graph of an odd prime q, with 2q^2 routers and a diameter of 2.
//
// Router (side, x, y) has the id side * q^2 + x * q + y. With arithmetic modulo q, (0, x, y) is linked to
// (1, m, c) if y = mx + c, and (side, x, y) to (side, x, y') if y - y' is among that side's steps. Ports
// follow the neighbours' ids. The first of two hops takes lane 0 and the second lane 1.
#pragma once

#include "flitwave/models/topology/wired.hpp"

namespace flitwave {

struct SlimFlyParams {
  unsigned q = 5;
  Delay link_delay = 1;
  TerminalParams terminals;
};

class SlimFly final : public WiredTopology {
 public:
  explicit SlimFly(const SlimFlyParams& params);

  std::string description() const override;
  unsigned diameter() const override { return 2; }
  VcClass lanes() const override { return 2; }

 private:
  bool adjacent(RouterId a, RouterId b) const;
  void list_exits(const HopQuery& query, Exits& exits) const override;

  SlimFlyParams params_;
  std::array<std::vector<bool>, 2> is_step_;  // per side and difference
};

}  // namespace flitwave
