#include "flitwave/models/topology/regular_graphs.hpp"

#include "flitwave/models/topology/requirements.hpp"

namespace flitwave {

Network wrapped_butterfly(const RegularGraphParams& params, unsigned degree) {
  const RouterId rows = routers_to_the_power("dimensions", degree, params.dimensions);
  require_routers("dimensions", std::uint64_t{rows} * params.dimensions);
  const unsigned terminals = params.terminals.per_router;
  require_ports("degree", terminals + degree * (params.directed ? 1 : 2), terminals);

  Network network(rows * params.dimensions);
  network.attach_to_all(params.terminals);
  const auto add = params.directed ? &Network::link : &Network::join;
  RouterId stride = rows / degree;
  for (unsigned level = 0; level < params.dimensions; ++level, stride /= degree) {
    for (RouterId row = 0; row < rows; ++row) {
      const RouterId first = (level + 1) % params.dimensions * rows + row - row / stride % degree * stride;
      for (unsigned digit = 0; digit < degree; ++digit)
        (network.*add)(level * rows + row, first + digit * stride, params.link_delay, 0);
    }
  }
  return network;
}

Network shuffle_exchange(const RegularGraphParams& params) {
  const RouterId routers = routers_to_the_power("dimensions", 2, params.dimensions);
  require_ports("terminals_per_router", params.terminals.per_router + 3, params.terminals.per_router);
  Network network(routers);
  network.attach_to_all(params.terminals);
  for (RouterId router = 0; router < routers; router += 2)
    network.join(router, router + 1, params.link_delay);
  const auto add = params.directed ? &Network::link : &Network::join;
  for (RouterId router = 0; router < routers; ++router) {
    const RouterId shuffled = 2 * router % routers + 2 * router / routers;
    if (shuffled != router && !network.links(router, shuffled))
      (network.*add)(router, shuffled, params.link_delay, 0);
  }
  return network;
}

}  // namespace flitwave
