// The wiring of direct networks whose routes are tabulated.
#pragma once

#include "flitwave/models/topology/network.hpp"

namespace flitwave {

struct RegularGraphParams {
  unsigned dimensions = 3;
  bool directed = false;
  Delay link_delay = 1;
  TerminalParams terminals;
};

/// Router id = level * d^n + row. Level l leads to level l + 1 mod n, with any value for digit l of the row,
/// counted from the most significant. Needs two dimensions or more.
Network wrapped_butterfly(const RegularGraphParams& params, unsigned degree);

/// Router x is linked to x xor 1, and leads to x rotated left. A link that would loop or repeat is left out.
Network shuffle_exchange(const RegularGraphParams& params);

}  // namespace flitwave
