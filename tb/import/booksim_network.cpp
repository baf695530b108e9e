// The networks that are topologies of ours, each with the routings that BookSim and Flitwave share.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/models/topology/hyperx.hpp"
#include "flitwave/tb/import/booksim_floorplan.hpp"
#include "flitwave/tb/import/booksim_sections.hpp"

namespace flitwave {
namespace {

/// BookSim's k and n, with k^n.
struct KAryN {
  unsigned k;
  unsigned n;
  RouterId power = 1;

  KAryN(const BookSimConfig& config, unsigned least_k, unsigned most_k, unsigned most_n)
      : k(static_cast<unsigned>(config.integer("k", least_k, most_k))),
        n(static_cast<unsigned>(config.integer("n", 1, most_n))) {
    for (unsigned digit = 0; digit < n; ++digit) {
      if (std::uint64_t{power} * k > kMaxRouters)
        config.refuse("n", fmt::format("k^n is more than the limit of {}", kMaxRouters));
      power *= k;
    }
  }

  std::vector<unsigned> shape() const {
    std::vector<unsigned> sizes(n, k);
    return sizes;
  }
};

/// A flattened butterfly's routers lie in rows of `x`, whatever its `k`.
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

void import_flatfly(const BookSimConfig& config, BookSimNetwork& network) {
  constexpr std::size_t kMostOverrides = 200'000;  // more would pass a scenario's limit on nodes
  const KAryN size(config, 1, kMaxRouters, 4);
  const RouterId routers = size.power;
  const Floorplan plan = read_floorplan(config, routers);
  const unsigned concentration = plan.terminals_across * plan.terminals_across;
  const std::size_t neighbours = std::size_t{size.n} * (size.k - 1);
  if (concentration + neighbours > kMaxPorts)
    config.refuse("k", fmt::format("a router has a limit of {} ports", kMaxPorts));
  routing_among(config, {"ran_min"});
  network.section = {{"kind", "hyperx"}, {"shape", size.shape()}, {"terminals_per_router", concentration}};
  network.routing["order"] = "low_first";
  network.our_terminal = plan.our_terminals(routers);
  if (!config.flag("use_noc_latency")) return;

  if (plan.terminals_across > 3)
    config.refuse("use_noc_latency",
                  "with xr above 3 this gives terminals unequal delays, which import does not work out");
  if (routers * neighbours / 2 > kMostOverrides)
    config.refuse("use_noc_latency", "there are too many links to list the delay of each");
  network.section["link_delay"] = plan.terminals_across;
  Json links = Json::array();
  HyperX({std::vector(size.n, DimensionParams{size.k})}).for_each_link([&](Address from, const Wire& wire) {
    const Delay delay = plan.distance(from.router, wire.to.router);
    if (from.router < wire.to.router && delay != plan.terminals_across)
      links.push_back({{"between", {from.router, wire.to.router}}, {"delay", delay}});
  });
  network.section["links"] = std::move(links);
}

/// BookSim gives the escape VC a lower priority, which every allocator but islip heeds. It is then a last
/// resort, and it hardly matters that a packet keeps to it.
Json import_min_adapt(const BookSimConfig& config) {
  if (config.vcs() == 1)
    config.refuse("num_vcs", "min_adapt needs at least 2: one to escape by, and one to adapt on");
  for (std::int64_t index = 0; index < config.classes(); ++index) {
    if (config.of_class(index).flag("use_read_write"))
      config.refuse(
          "use_read_write",
          "BookSim's min_adapt lets replies escape on the requests' VCs, which Flitwave keeps apart");
  }
  config.note("routing_function",
              "BookSim's min_adapt keeps only the first hop that it lists, so it routes in dimension order, "
              "and so does this; 'routing: {algorithm: minimal_adaptive}' really adapts");
  if (config.call("vc_allocator").name != "islip") return {{"algorithm", "minimal"}};
  return {{"algorithm", "minimal_adaptive"}, {"selection", "dimension_order"}};
}

void import_mesh(const BookSimConfig& config, BookSimNetwork& network) {
  const KAryN size(config, 1, kMaxRouters, 18);
  const std::string name =
      routing_among(config, {"dor", "dim_order", "valiant", "romm", "xy_yx", "adaptive_xy_yx", "min_adapt"});
  const bool in_order = name == "dor" || name == "dim_order";
  if (name == "min_adapt") {
    network.routing = import_min_adapt(config);
  } else if (name == "adaptive_xy_yx") {
    network.routing = {{"algorithm", "adaptive_o1turn"}, {"weight", "hops"}, {"congestion", "downstream"}};
  } else if (!in_order) {
    network.routing["algorithm"] = name == "xy_yx" ? "o1turn" : name;
  }
  network.splits_vcs = !in_order && name != "min_adapt";
  network.section = {{"kind", "mesh"}, {"shape", size.shape()}};
  network.routing["order"] = "low_first";
  network.our_terminal = id_range(0, size.power);
}

void import_torus(const BookSimConfig& config, BookSimNetwork& network) {
  const KAryN size(config, 1, kMaxRouters, 18);
  routing_among(config, {"dor", "dim_order"});
  network.splits_vcs = true;
  network.section = {{"kind", "torus"}, {"shape", size.shape()}};
  // BookSim folds a torus, which doubles each link's length.
  if (config.flag("use_noc_latency")) network.section["link_delay"] = 2;
  network.routing["order"] = "low_first";
  network.our_terminal = id_range(0, size.power);
}

void import_fat_tree(const BookSimConfig& config, BookSimNetwork& network) {
  const KAryN size(config, 2, config.integer("n", 1, 18) == 1 ? kMaxPorts : kMaxPorts / 2, 18);
  routing_among(config, {"nca"});
  network.section = {{"kind", "fat_tree"}, {"levels", size.n}, {"degree", size.k}};
  network.our_terminal = id_range(0, size.power);
}

/// BookSim's n counts stages of routers, and our dimensions the stages of links between them.
void import_fly(const BookSimConfig& config, BookSimNetwork& network) {
  const KAryN size(config, 2, kMaxPorts, 18);
  routing_among(config, {"dest_tag"});
  network.section = size.n == 1 ? Json{{"kind", "single_router"}}
                                : Json{{"kind", "butterfly"}, {"dimensions", size.n - 1}, {"degree", size.k}};
  network.section["terminals_per_router"] = size.k;
  network.our_terminal = id_range(0, size.power);
}

/// On three VCs, the two classes of the way to the intermediate share VC 0, just as in BookSim.
Json import_dragonfly_ugal(const BookSimConfig& config) {
  constexpr unsigned kThreshold = 30;  // fixed in BookSim's source
  if (config.vcs() != 3) config.refuse("num_vcs", "BookSim's dragonfly ugal needs exactly 3");
  config.note("routing_function",
              "a detour keeps to one VC as far as its intermediate, so as in BookSim it may deadlock; "
              "router.vcs: 4 rules that out");
  return {{"algorithm", "dragonfly_ugal"},
          {"weight", "hops"},
          {"bias", kThreshold},
          {"congestion", "downstream"},
          {"allow_deadlock", true}};
}

/// The sizes follow from k, and the delays are fixed in BookSim's source.
void import_dragonfly(const BookSimConfig& config, BookSimNetwork& network) {
  constexpr unsigned kLargest = 40;  // a larger k has more routers than the limit
  const auto k = static_cast<unsigned>(config.integer("k", 1, kLargest));
  if (config.number("n") != 1) config.refuse("n", "BookSim's dragonfly needs n = 1");
  const bool ugal = routing_among(config, {"min", "ugal"}) == "ugal";
  const std::int64_t vcs = config.vcs();
  if (ugal) network.routing = import_dragonfly_ugal(config);
  if (vcs == 1) config.refuse("num_vcs", "this routing needs at least 2");
  if (vcs > 2 && !ugal)
    config.note("num_vcs",
                "as in BookSim, routers send only on VCs 0 and 1; topology.fixed_lanes: false uses all");
  network.picks_vcs = true;
  network.section = {{"kind", "dragonfly"},       {"routers_per_group", 2 * k},  {"global_links", k},
                     {"terminals_per_router", k}, {"global_wiring", "absolute"}, {"fixed_lanes", true},
                     {"local_delay", 10},         {"global_delay", 100}};
  network.our_terminal = id_range(0, std::size_t{2} * k * k * (2 * k * k + 1));
}

using ImportNetwork = void(const BookSimConfig&, BookSimNetwork&);
constexpr auto kBookSimTopologies = std::to_array<Named<ImportNetwork*>>({{"mesh", import_mesh},
                                                                          {"torus", import_torus},
                                                                          {"flatfly", import_flatfly},
                                                                          {"cmesh", import_cmesh},
                                                                          {"fattree", import_fat_tree},
                                                                          {"fly", import_fly},
                                                                          {"dragonflynew", import_dragonfly},
                                                                          {"anynet", import_anynet}});

}  // namespace

std::string routing_among(const BookSimConfig& config, const std::vector<std::string_view>& names) {
  std::string name = config.keyword("routing_function");
  if (std::ranges::count(names, name) > 0) return name;
  config.refuse(
      "routing_function",
      fmt::format("with topology = {}, Flitwave routes as BookSim does only for {}; import {}, then "
                  "choose routing.algorithm",
                  config.word("topology"), fmt::join(names, ", "),
                  names.size() == 1 ? "that" : "one of those"));
}

BookSimNetwork import_network(const BookSimConfig& config) {
  BookSimNetwork network{.topology = config.keyword("topology"), .routing = {{"algorithm", "minimal"}}};
  const auto kind = std::ranges::find(kBookSimTopologies, network.topology, &Named<ImportNetwork*>::name);
  if (kind == kBookSimTopologies.end()) {
    std::vector<std::string_view> names(kBookSimTopologies.size());
    std::ranges::transform(kBookSimTopologies, names.begin(), &Named<ImportNetwork*>::name);
    config.refuse("topology", fmt::format("only these can be imported: {}", fmt::join(names, ", ")));
  }
  config.require_defaults({"subnets", "link_failures"});
  kind->value(config, network);
  return network;
}

}  // namespace flitwave
