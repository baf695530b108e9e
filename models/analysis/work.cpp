#include "flitwave/models/analysis/work.hpp"

#include <algorithm>
#include <utility>

#include "flitwave/models/analysis/dependencies.hpp"

namespace flitwave {
namespace {

// The cost of the other parts of an analysis, in steps.
constexpr double kPerCarriedStep = 1.5;
constexpr double kPerPair = 0.5;
constexpr double kPerThrottle = 0.2;  // for each step and pair
constexpr double kPerByte = 2;        // so that the limit also bounds the dependency graph's memory

double least_work(const Topology& topology) {
  return static_cast<double>(topology.routers()) * std::min(topology.routers(), topology.terminals());
}

/// Traces one target and scales up, trying others if faults cut it off. `trace` is given a leg, a target
/// and the routers that start for it, and returns all its work so far.
template <class Trace>
double work_of_all_legs(const Routing& routing, const Wiring& wiring, Trace trace) {
  std::size_t before = 0;
  const auto work_of_leg = [&](Leg leg) {
    const std::vector<RouterId>& targets = leg == Leg::outbound ? wiring.intermediates : wiring.destinations;
    std::size_t most = 0;
    for (std::size_t place = 0; place < targets.size() && most < wiring.sources.size();
         place = 2 * place + 1) {
      const std::size_t after = trace(leg, targets[place],
                                      leg == Leg::outbound  ? wiring.sources_by_way_of(targets[place])
                                      : leg == Leg::turning ? wiring.intermediates
                                                            : wiring.sources);
      most = std::max(most, after - std::exchange(before, after));
    }
    return static_cast<double>(most) * static_cast<double>(targets.size());
  };
  const Intermediates intermediates = routing.traits().intermediates;
  const double direct = work_of_leg(intermediates == Intermediates::always ? Leg::turning : Leg::direct);
  return direct + (intermediates == Intermediates::never ? 0 : work_of_leg(Leg::outbound));
}

}  // namespace

double work_to_carry(const Routing& oblivious, const Traffic& traffic, const PacketTiming& timing) {
  const Topology& topology = oblivious.topology();
  const double pairs = kPerPair * Demand::pairs(traffic, topology.terminals());
  if (pairs + least_work(topology) > kWorkLimit) return pairs + least_work(topology);
  const auto throttles = static_cast<double>(distinct_throttles(topology, timing).size());
  const Wiring wiring(topology);
  RouteGraph graph(oblivious, wiring);
  const double steps =
      work_of_all_legs(oblivious, wiring, [&](Leg leg, RouterId target, std::span<const RouterId> starts) {
        graph.explore(target, starts, leg);
        return graph.work();
      });
  return (pairs + kPerCarriedStep * steps) * (1 + kPerThrottle * throttles);
}

double work_to_find_dependencies(const Routing& routing) {
  const double least =
      std::max(least_work(routing.topology()), kPerByte * ChannelDependencies::bytes(routing));
  if (least > kWorkLimit) return least;
  const Wiring wiring(routing.topology());
  LegTracer tracer(routing, wiring);
  return work_of_all_legs(routing, wiring, [&](Leg leg, RouterId target, std::span<const RouterId> starts) {
    tracer.trace(target, tracer.starting_at(starts, leg), [](const LegTracer::State&, const Route&) {});
    return tracer.work();
  });
}

}  // namespace flitwave
