#include <numeric>

#include <fmt/format.h>

#include "flitwave/models/topology/hyperx.hpp"
#include "flitwave/tb/import/booksim_sections.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

/// A flattened butterfly's routers lie in rows of `x`, whatever its `k`, each amid its own square of
/// terminals.
struct Floorplan {
  unsigned routers_across;
  unsigned terminals_across;  // per router

  /// BookSim numbers terminals row by row across the whole chip.
  TerminalId our_terminal(TerminalId theirs) const {
    const unsigned column = theirs % (routers_across * terminals_across);
    const unsigned row = theirs / (routers_across * terminals_across);
    const RouterId router = row / terminals_across * routers_across + column / terminals_across;
    return (router * terminals_across + row % terminals_across) * terminals_across +
           column % terminals_across;
  }

  Delay distance(RouterId a, RouterId b) const {
    const auto apart = [](unsigned x, unsigned y) { return x > y ? x - y : y - x; };
    return terminals_across *
           (apart(a % routers_across, b % routers_across) + apart(a / routers_across, b / routers_across));
  }
};

Floorplan read_floorplan(const BookSimConfig& config, RouterId routers) {
  const Floorplan plan{static_cast<unsigned>(config.integer("x", 1, 512)),
                       static_cast<unsigned>(config.integer("xr", 1, 16))};
  if (config.integer("y", 1, 512) != plan.routers_across) config.refuse("y", "BookSim needs y equal to x");
  if (config.integer("yr", 1, 16) != plan.terminals_across)
    config.refuse("yr", "BookSim needs yr equal to xr");
  if (config.integer("c", 1, kMaxPorts) != plan.terminals_across * plan.terminals_across)
    config.refuse("c", "BookSim needs c equal to xr * yr");
  if (plan.terminals_across > 1 && routers % plan.routers_across != 0)
    config.refuse("x",
                  fmt::format("with c above 1, BookSim needs the {} routers to fill rows of x", routers));
  return plan;
}

void lay_out_flatfly(const BookSimConfig& config, RouterId routers, BookSimNetwork& network) {
  constexpr std::size_t kMostOverrides = 200'000;  // more would pass a scenario's limit on nodes
  const Floorplan plan = read_floorplan(config, routers);
  const unsigned concentration = plan.terminals_across * plan.terminals_across;
  const std::size_t neighbours = std::size_t{network.n} * (network.k - 1);
  if (concentration + neighbours > kMaxPorts)
    config.refuse("k", fmt::format("a router has a limit of {} ports", kMaxPorts));
  network.section["terminals_per_router"] = concentration;
  network.our_terminal.resize(std::size_t{routers} * concentration);
  for (TerminalId theirs = 0; theirs < network.our_terminal.size(); ++theirs)
    network.our_terminal[theirs] = plan.our_terminal(theirs);
  if (!config.flag("use_noc_latency")) return;

  if (plan.terminals_across > 3)
    config.refuse("use_noc_latency",
                  "with xr above 3 this gives terminals unequal delays, which import does not work out");
  if (routers * neighbours / 2 > kMostOverrides)
    config.refuse("use_noc_latency", "there are too many links to list the delay of each");
  network.section["link_delay"] = plan.terminals_across;
  Json links = Json::array();
  HyperX({std::vector(network.n, DimensionParams{network.k})})
      .for_each_link([&](Address from, const Wire& wire) {
        const Delay delay = plan.distance(from.router, wire.to.router);
        if (from.router < wire.to.router && delay != plan.terminals_across)
          links.push_back({{"between", {from.router, wire.to.router}}, {"delay", delay}});
      });
  network.section["links"] = std::move(links);
}

}  // namespace

BookSimNetwork import_topology(const BookSimConfig& config) {
  BookSimNetwork network{canonical_name(config.word("topology"))};
  const bool flatfly = network.topology == "flatfly";
  if (!flatfly && network.topology != "mesh" && network.topology != "torus")
    config.refuse("topology", "only mesh, torus and flatfly can be imported");
  config.require_defaults({"subnets", "link_failures"});
  network.k = static_cast<unsigned>(config.integer("k", 1, kMaxRouters));
  network.n = static_cast<unsigned>(config.integer("n", 1, flatfly ? 4 : 18));
  std::uint64_t routers = 1;
  for (unsigned dimension = 0; dimension < network.n; ++dimension) {
    routers *= network.k;
    if (routers > kMaxRouters)
      config.refuse("n", fmt::format("k^n is more than the limit of {} routers", kMaxRouters));
  }

  network.section = {{"kind", flatfly ? "hyperx" : network.topology},
                     {"shape", std::vector(network.n, network.k)}};
  if (flatfly) {
    lay_out_flatfly(config, static_cast<RouterId>(routers), network);
    return network;
  }
  network.our_terminal.resize(routers);
  std::iota(network.our_terminal.begin(), network.our_terminal.end(), 0);
  if (network.topology == "torus" && config.flag("use_noc_latency"))
    network.section["link_delay"] = 2;  // BookSim folds a torus, which doubles each link's length
  return network;
}

Json import_routing(const BookSimConfig& config, const BookSimNetwork& network) {
  const std::string name = canonical_name(config.word("routing_function"));
  const bool minimal =
      network.topology == "flatfly" ? name == "ran_min" : name == "dim_order" || name == "dor";
  const bool valiant = network.topology == "mesh" && name == "valiant";
  if (!minimal && !valiant) {
    config.refuse(
        "routing_function",
        "Flitwave routes as BookSim does only for dor and dim_order, valiant on a mesh, and ran_min on a "
        "flatfly; import one of those, then choose routing.algorithm");
  }
  if (valiant || network.topology == "torus") {
    const std::int64_t vcs = config.integer("num_vcs", 1, kMaxVcs);
    if (vcs == 1) config.refuse("num_vcs", "this routing splits the VCs in two, so it needs at least 2");
    if (vcs % 2 != 0) {
      config.note(
          "num_vcs",
          "this routing splits the VCs in two. BookSim lets both halves use the odd one, which can deadlock; "
          "Flitwave gives it to the second half, and may saturate sooner");
    }
  }
  return {{"algorithm", minimal ? "minimal" : "valiant"}, {"order", "low_first"}};
}

}  // namespace flitwave
