#include "flitwave/models/analysis/deadlock_proof.hpp"

#include "flitwave/models/analysis/dependencies.hpp"

namespace flitwave {

std::vector<Address> dependency_cycle(const Routing& routing) {
  const Wiring wiring(routing.topology());
  const unsigned classes = routing.traits().vc_classes;
  std::vector<Address> ports;
  for (const HeldVcs& held : ChannelDependencies(routing, wiring).find_cycle(VcMap(classes, 1, classes), 0))
    ports.push_back(held.from);
  return ports;
}

}  // namespace flitwave
