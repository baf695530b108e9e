#include "flitwave/models/topology/wired.hpp"

#include <stdexcept>

namespace flitwave {

Hop WiredTopology::minimal_hop(const HopQuery& query, unsigned choice) const {
  Exits exits;
  list_exits(query, exits);
  if (choice >= exits.all().size()) throw std::logic_error("no path leads to that router");
  return hop_by(query.here, exits, choice);
}

void WiredTopology::list_minimal_routes(const HopQuery& query, std::vector<Route>& routes) const {
  Exits exits;
  list_exits(query, exits);
  for (std::size_t choice = 0; choice < exits.all().size(); ++choice)
    routes.push_back({hop_by(query.here, exits, choice), exits.all()[choice].lanes});
}

Hop WiredTopology::hop_by(RouterId here, const Exits& exits, std::size_t choice) const {
  const Exits::Exit& exit = exits.all()[choice];
  const Wire wire = network_.output({here, exit.port});
  return {.next = wire.to.router,
          .delay = wire.delay,
          .port = exit.port,
          .links = exit.links,
          .lane = static_cast<VcClass>(lowest_bit(exit.lanes)),
          .choices = static_cast<std::uint16_t>(exits.all().size())};
}

}  // namespace flitwave
