#include "flitwave/models/analysis/work.hpp"

#include <algorithm>

#include "flitwave/models/analysis/dependencies.hpp"

namespace flitwave {
namespace {

// What other things cost, in steps.
constexpr double kPerCarriedStep = 2;
constexpr double kPerPair = 0.5;
constexpr double kPerPause = 0.04;  // for each step and pair
constexpr double kPerByte = 2;      // holds the dependency graph's memory to the limit too

double least_work(const Topology& topology) {
  return static_cast<double>(topology.routers()) * std::min(topology.routers(), topology.terminals());
}

/// Explores the ways to one target, and takes the others as alike. Faults may have cut off the first few.
double work_of_leg(const Routing& routing, Leg leg) {
  const Wiring wiring(routing.topology());
  RouteGraph graph(routing, wiring);
  const std::vector<RouteGraph::Node> entries = graph.from_sources(leg);
  const std::vector<RouterId>& targets = leg == Leg::outbound ? wiring.intermediates : wiring.destinations;
  std::size_t steps = 0;
  for (std::size_t place = 0; place < targets.size() && 2 * steps < entries.size(); place = 2 * place + 1) {
    if (leg == Leg::outbound) {
      graph.explore_outbound(targets[place]);
    } else {
      graph.explore(targets[place], entries);
    }
    steps = std::max(steps, graph.steps());
  }
  return static_cast<double>(steps) * static_cast<double>(targets.size());
}

double work_of_all_legs(const Routing& routing) {
  const Intermediates intermediates = routing.traits().intermediates;
  const double direct = intermediates == Intermediates::always ? 0 : work_of_leg(routing, Leg::direct);
  if (intermediates == Intermediates::never) return direct;
  return direct + work_of_leg(routing, Leg::outbound) + work_of_leg(routing, Leg::turning);
}

}  // namespace

double work_to_carry(const Routing& oblivious, const Traffic& traffic, const PacketTiming& timing) {
  const Topology& topology = oblivious.topology();
  const double pairs = kPerPair * Demand::pairs(traffic, topology.terminals());
  if (pairs + least_work(topology) > kWorkLimit) return pairs + least_work(topology);
  const auto pauses = static_cast<double>(distinct_pauses(topology, timing).size());
  return (pairs + kPerCarriedStep * work_of_all_legs(oblivious)) * (1 + kPerPause * pauses);
}

double work_to_find_dependencies(const Routing& routing) {
  const double least =
      std::max(least_work(routing.topology()), kPerByte * ChannelDependencies::bytes(routing));
  return least > kWorkLimit ? least : work_of_all_legs(routing);
}

}  // namespace flitwave
