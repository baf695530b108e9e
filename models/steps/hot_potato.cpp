// Hajek's rule: at each router, packets choose their links nearest first. The nearest of all therefore gets
// nearer in every step, so none circles for ever.
#include <algorithm>

#include <fmt/format.h>

#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/steps/ledger.hpp"
#include "flitwave/models/topology/degrees.hpp"

namespace flitwave {
namespace {

class HotPotato final : public Mover {
 public:
  HotPotato(const Routing& routing, Ledger& ledger)
      : routing_(routing),
        topology_(routing.topology()),
        ledger_(ledger),
        degrees_(degrees_of(topology_)),
        held_(topology_.routers()) {}

  bool enter(StepId id) override {
    const StepPacket& packet = ledger_.packets()[id];
    const RouterId here = topology_.injection(packet.from).router;
    const RouterId target = topology_.ejection(packet.to).router;
    if (here != target && held_[here] == degrees_[here].out) return false;
    arrive({.id = id, .here = here, .target = target});
    return true;
  }

  bool step() override {
    std::vector<Potato> potatoes = std::exchange(potatoes_, {});
    std::ranges::sort(potatoes, {}, [](const Potato& each) { return std::pair(each.hops_left, each.id); });
    StepResults& results = ledger_.results();
    for (const Potato& potato : potatoes)
      results.max_held = std::max(results.max_held, std::exchange(held_[potato.here], 0));
    std::vector<Potato> losers;
    for (const Potato& potato : potatoes) {
      if (!advance(potato)) losers.push_back(potato);
    }
    for (const Potato& potato : losers) {
      for (Port port = 0; !send(potato, port);)
        ++port;  // a link is free, as held_ never exceeds the links out
    }
    results.deflections += losers.size();
    return !potatoes.empty();
  }

 private:
  struct Potato {
    StepId id = 0;
    RouterId here = 0;
    RouterId target = 0;
    std::uint32_t hops = 0;
    std::uint32_t hops_left = 0;
  };

  void arrive(Potato potato) {
    if (potato.here == potato.target) return ledger_.deliver(potato.id, potato.hops);
    potato.hops_left = routing_.shortest(potato.here, potato.target).hops;
    ++held_[potato.here];
    potatoes_.push_back(potato);
  }

  bool advance(const Potato& potato) {
    routes_.clear();
    topology_.list_nearer_hops({potato.here, potato.target, routing_.params().order}, routes_);
    for (const Route& route : routes_) {
      for (unsigned link = 0; link < route.hop.links; ++link) {
        if (send(potato, static_cast<Port>(route.hop.port + link))) return true;
      }
    }
    return false;
  }

  bool send(Potato potato, Port port) {
    const Address output{potato.here, port};
    const Wire wire = topology_.output(output);
    if (!wire.to_router() || ledger_.taken(output)) return false;
    ledger_.cross(output);
    potato.here = wire.to.router;
    ++potato.hops;
    arrive(potato);
    return true;
  }

  const Routing& routing_;
  const Topology& topology_;
  Ledger& ledger_;
  std::vector<Degree> degrees_;
  std::vector<std::uint32_t> held_;  // per router; never more than its links out
  std::vector<Potato> potatoes_;
  std::vector<Route> routes_;
};

}  // namespace

/// Where links in and out balance everywhere, there is also a way back from every deflection.
void require_hot_potato(const Routing& routing) {
  const auto refuse = [](const std::string& need) {
    throw ParameterError("switching", "hot-potato routing needs " + need);
  };
  const Topology& topology = routing.topology();
  if (const auto router = router_short_of_exits(topology)) {
    refuse(fmt::format("as many links out of each router as into it, and router {} of the {} has fewer",
                       *router, topology.description()));
  }
  if (!routing.traits().minimal) refuse("routing.algorithm: minimal, as it makes its own detours");
  if (topology.path_traits().by_arrival) refuse("shortest paths, not the up*/down* rule");
}

std::unique_ptr<Mover> make_hot_potato(const Routing& routing, Ledger& ledger) {
  require_hot_potato(routing);
  return std::make_unique<HotPotato>(routing, ledger);
}

}  // namespace flitwave
