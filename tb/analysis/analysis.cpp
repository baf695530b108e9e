#include "flitwave/tb/analysis/analysis.hpp"

#include <cstdint>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "flitwave/models/analysis/dependencies.hpp"
#include "flitwave/models/analysis/work.hpp"
#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/topology/connectivity.hpp"
#include "flitwave/tb/analysis/buffer_depths.hpp"
#include "flitwave/tb/analysis/sections.hpp"

namespace flitwave {
namespace {

/// What a row of the route table costs to build and write, in the units of kWorkLimit.
constexpr double kWorkPerRoute = 2000;

Json bit_list(std::uint64_t mask) {
  Json list = Json::array();
  for_each_bit(mask, [&](unsigned index) { list.push_back(index); });
  return list;
}

void add_cut_off(const Topology& topology, Json& analysis) {
  constexpr std::size_t kListed = 1024;
  const CutOff cut_off = find_cut_off(topology, kListed);
  const double pairs = static_cast<double>(topology.terminals()) * topology.terminals();
  analysis["cut_off"] = {{"pairs", cut_off.pairs},
                         {"share", static_cast<double>(cut_off.pairs) / pairs},
                         {"list", cut_off.first}};
}

void add_deadlock_verdict(const Routing& routing, const RouterParams& router, Json& analysis) {
  analysis["vcs"] = router.vcs;
  analysis["vcs_needed"] = router.vcs_needed(routing);
  const bool bufferless = !router.traits().uses_credits;  // so no flit holds a link while it waits
  analysis["deadlock_free"] = bufferless ? Json(true) : Json();
  analysis["dependency_cycle"] = nullptr;
  analysis["bufferless"] = bufferless;
  analysis["escape_vcs"] = routing.traits().escape_classes;
  if (bufferless || !affordable(work_to_find_dependencies(routing), "deadlock_free", analysis)) return;

  const VcMap vc_map = router.vc_map(routing);
  if (vc_map.mixes_classes()) {
    analysis["skipped"].push_back(
        {{"what", "deadlock_free"}, {"why", "the traffic classes' lists of VCs overlap in part"}});
    return;
  }
  const Wiring wiring(routing.topology());
  const ChannelDependencies dependencies(routing, wiring);
  std::vector<HeldVcs> cycle;
  for (VcSet set = 0; set < router.all_vc_sets() && cycle.empty(); ++set)
    cycle = dependencies.find_cycle(vc_map, set);
  analysis["deadlock_free"] = cycle.empty();
  for (const HeldVcs& held : cycle) {
    analysis["dependency_cycle"].push_back({{"router", held.from.router},
                                            {"port", held.from.port},
                                            {"next", held.next},
                                            {"classes", bit_list(held.classes)},
                                            {"vcs", bit_list(held.vcs)}});
  }
}

Json route_json(const Routing& routing, const Route& route, RouterId destination) {
  const PathCost path = PathCost{1, route.hop.delay} + routing.onward(route.hop.next, destination);
  return {{"port", route.hop.port}, {"links", route.hop.links},
          {"next", route.hop.next}, {"classes", bit_list(route.classes)},
          {"hops", path.hops},      {"propagation", path.propagation},
          {"detour", route.detour}};
}

void add_routes(const Routing& routing, RouterId here, Json& analysis) {
  const Topology& topology = routing.topology();
  analysis["routes"] = nullptr;
  const double routes_each = routing.traits().adaptive_hops ? topology.ports(here) : 1;
  const double work = routes_each * topology.routers() * (kWorkPerRoute + topology.diameter());
  if (!affordable(work, "routes", analysis)) return;

  Port input = 0;
  std::vector<bool> delivers(topology.routers());
  for (TerminalId id = 0; id < topology.terminals(); ++id) {
    delivers[topology.ejection(id).router] = true;
    if (topology.injection(id).router == here) input = topology.injection(id).port;
  }
  Json table = Json::array();
  for (RouterId destination = 0; destination < topology.routers(); ++destination) {
    if (destination == here || !delivers[destination] || !topology.reaches(here, destination)) continue;
    std::vector<Route> routes;
    routing.list_routes({.here = here, .target = destination, .input = input}, routes);
    Json listed = Json::array();
    for (const Route& route : routes) listed.push_back(route_json(routing, route, destination));
    table.push_back({{"destination", destination}, {"routes", std::move(listed)}});
  }
  analysis["routes"] = {{"router", here}, {"destinations", std::move(table)}};
}

}  // namespace

bool affordable(double work, std::string_view what, Json& analysis) {
  if (work <= kWorkLimit) return true;
  analysis["skipped"].push_back(
      {{"what", what},
       {"why", fmt::format("needs {:.2g} steps or more; the limit is {:.2g}", work, kWorkLimit)}});
  return false;
}

Json hardware_cost(const FabricParams& fabric) {
  const Topology& topology = fabric.routing->topology();
  const RouterParams& router = fabric.router;
  std::vector<std::uint64_t> inputs(topology.routers());
  std::vector<std::uint64_t> outputs(topology.routers());
  std::uint64_t links = 0;
  std::uint64_t flits = 0;
  const auto connect = [&](RouterId from, RouterId to, FlitCount depth, bool buffered) {
    ++outputs[from];
    ++inputs[to];
    if (buffered) flits += std::uint64_t{router.vcs} * depth + router.shared_flits;
    if (router.output_fifo_flits) {  // it never holds more than the link has credits for
      flits += std::min(*router.output_fifo_flits, router.vcs * depth + router.shared_flits);
    } else if (router.has_output_queues()) {
      flits += std::uint64_t{router.vcs} * router.output_buffer_depth();
    }
  };
  topology.for_each_link([&](Address from, const Wire& wire) {
    connect(from.router, wire.to.router, fabric.link_from(from.router, wire).depth,
            router.traits().uses_credits);
    ++links;
  });
  for (TerminalId id = 0; id < topology.terminals(); ++id)
    connect(topology.ejection(id).router, topology.injection(id).router, fabric.injection_link(id).depth,
            true);

  std::uint64_t crosspoints = 0;
  std::uint64_t queues = 0;  // for each VC
  for (RouterId id = 0; id < topology.routers(); ++id) {
    crosspoints += inputs[id] * router.input_speedup * outputs[id];
    queues += router.queueing == Queueing::virtual_output
                  ? inputs[id] * outputs[id]
                  : inputs[id] + (router.has_output_queues() ? outputs[id] : 0);
  }
  return {{"links", links},
          {"buffer_bits", flits * router.flit_bytes * 8},
          {"crosspoints", crosspoints},
          {"queues", (router.traits().uses_credits ? queues : topology.terminals()) * router.vcs},
          {"speedup", router.core_clock(topology).speedup()},
          {"buffer_flits", buffer_depths_json(buffer_depths(fabric))}};
}

Json analyze(const FabricParams& fabric, const Traffic& traffic, std::optional<RouterId> routes_of) {
  const Routing& routing = *fabric.routing;
  const Topology& topology = routing.topology();
  fabric.validate();
  if (routes_of && *routes_of >= topology.routers()) {
    throw ParameterError("routes", fmt::format("expected a router from 0 to {}, found {}",
                                               topology.routers() - 1, *routes_of));
  }

  Json analysis{{"topology", topology.description()},
                {"routers", topology.routers()},
                {"terminals", topology.terminals()},
                {"diameter", topology.diameter()},
                {"skipped", Json::array()}};
  analysis.update(hardware_cost(fabric));
  add_cut_off(topology, analysis);
  add_bounds(fabric, traffic, analysis);
  add_deadlock_verdict(routing, fabric.router, analysis);
  if (routes_of) add_routes(routing, *routes_of, analysis);
  return analysis;
}

}  // namespace flitwave
