// The named networks that are not grids.
#include <cmath>

#include <fmt/format.h>

#include "flitwave/models/topology/butterfly.hpp"
#include "flitwave/models/topology/dragonfly.hpp"
#include "flitwave/models/topology/fat_tree.hpp"
#include "flitwave/models/topology/regular_graphs.hpp"
#include "flitwave/models/topology/slim_fly.hpp"
#include "flitwave/tb/scenario/sections/topology_section.hpp"

namespace flitwave {
namespace {

unsigned read_degree(const TopologySection& section) {
  return section.keys.integer("degree", 2U, 2, kMaxPorts);
}

ButterflyParams read_stages(const TopologySection& section) {
  const unsigned dimensions = section.dimensions(1);
  return {.degree = read_degree(section),
          .stage_delays = section.link_delays(dimensions, "dimensions"),
          .terminals = section.terminals(),
          .second_pass = peek_routing(section.root).algorithm.takes_intermediates};
}

std::shared_ptr<const Topology> build_butterfly(const TopologySection& section,
                                                const ButterflyParams& params) {
  const auto dimensions = static_cast<double>(params.stage_delays.size());
  section.require_room(std::pow(params.degree, dimensions) * (dimensions + 1),
                       params.degree * params.multiplicity());
  return section.build<Butterfly>(params);
}

RegularGraphParams read_regular_graph(const TopologySection& section, unsigned least_dimensions) {
  return {section.dimensions(least_dimensions), section.keys.flag("directed", false),
          section.delay("link_delay"), section.terminals()};
}

std::string regular_graph_name(const RegularGraphParams& params, std::string_view kind) {
  return fmt::format("{}-dimensional {}{}", params.dimensions, params.directed ? "directed " : "", kind);
}

}  // namespace

std::shared_ptr<const Topology> read_butterfly(const TopologySection& section) {
  return build_butterfly(section, read_stages(section));
}

std::shared_ptr<const Topology> read_multibutterfly(const TopologySection& section) {
  constexpr unsigned kMostLinks = 16;  // the time to scramble a splitter grows with the square of this
  ButterflyParams params = read_stages(section);
  SplitterParams& splitters = params.splitters.emplace();
  splitters.multiplicity = section.keys.integer("multiplicity", splitters.multiplicity, 1, kMostLinks);
  splitters.seed = section.keys.integer("seed", splitters.seed, 0, kMaxSeed);
  return build_butterfly(section, params);
}

std::shared_ptr<const Topology> read_fat_tree(const TopologySection& section) {
  const unsigned levels = section.required("levels", 3, 1, kMaxDimensions);
  const FatTreeParams params{read_degree(section), section.link_delays(levels - 1, "levels of links"),
                             section.delay("terminal_delay")};
  const double routers_below_top = std::pow(params.degree, levels - 1) * (levels - 1);
  section.require_room(routers_below_top, 2 * params.degree);
  return section.build<FatTree>(params);
}

std::shared_ptr<const Topology> read_wrapped_butterfly(const TopologySection& section) {
  const RegularGraphParams params = read_regular_graph(section, 2);
  const unsigned degree = read_degree(section);
  section.require_room(std::pow(degree, params.dimensions) * params.dimensions,
                       params.terminals.per_router + degree * (params.directed ? 1 : 2));
  return section.tabulate(section.keys.blaming_keys([&] { return wrapped_butterfly(params, degree); }),
                          regular_graph_name(params, fmt::format("wrapped butterfly of degree {}", degree)),
                          "dimensions");
}

std::shared_ptr<const Topology> read_shuffle_exchange(const TopologySection& section) {
  const RegularGraphParams params = read_regular_graph(section, 1);
  section.require_room(std::pow(2, params.dimensions), params.terminals.per_router + 1);
  return section.tabulate(section.keys.blaming_keys([&] { return shuffle_exchange(params); }),
                          regular_graph_name(params, "shuffle-exchange network"), "dimensions");
}

std::shared_ptr<const Topology> read_dragonfly(const TopologySection& section) {
  section.keys.refuse_unread({"link_delay"}, "kind",
                             "a dragonfly, which takes 'local_delay' and 'global_delay'");
  DragonflyParams params;
  params.routers_per_group = section.required("routers_per_group", 4, 1, kMaxPorts);
  params.global_links = section.required("global_links", 2, 1, kMaxPorts);
  const unsigned most_groups = params.routers_per_group * params.global_links + 1;
  params.groups = section.keys.integer("groups", most_groups, 2, kMaxRouters);
  params.local_delay = section.delay("local_delay");
  params.global_delay = section.delay("global_delay");
  params.terminals = section.terminals();
  if (params.groups <= most_groups) {
    section.require_room(params.routers_per_group * params.groups,
                         params.terminals.per_router + params.routers_per_group - 1 +
                             global_links_in_use(params) / static_cast<double>(params.routers_per_group));
  }
  return section.build<Dragonfly>(params);
}

std::shared_ptr<const Topology> read_slim_fly(const TopologySection& section) {
  const SlimFlyParams params{section.required("q", 5, 2, kMaxRouters), section.delay("link_delay"),
                             section.terminals()};
  section.require_room(2.0 * params.q * params.q, params.terminals.per_router + 1.5 * params.q - 0.5);
  return section.build<SlimFly>(params);
}

}  // namespace flitwave
