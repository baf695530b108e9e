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

/// The parameters of a kind that is built in stages or levels, and the count of those.
template <class Params>
struct Staged : Params {
  unsigned stages = 3;
};

Key degree_key(unsigned& member) { return {"degree", member, 2, kMaxPorts}; }

KeyTable butterfly_table(Staged<ButterflyParams>& params, const SharedKeys& shared) {
  return KeyTable{SharedKeys::dimensions(params.stages, 1), degree_key(params.degree),
                  SharedKeys::link_delays(params.stage_delays, params.stages, "dimensions")} +
         shared.terminals(params.terminals);
}

KeyTable multibutterfly_table(Staged<ButterflyParams>& params, const SharedKeys& shared) {
  constexpr unsigned kMostLinks = 16;  // the time to scramble a splitter grows with the square of this
  SplitterParams& splitters = params.splitters.emplace();
  return butterfly_table(params, shared) + KeyTable{{"multiplicity", splitters.multiplicity, 1, kMostLinks},
                                                    {"seed", splitters.seed, 0, kMaxSeed}};
}

std::shared_ptr<const Topology> build_butterfly(Staged<ButterflyParams> params,
                                                const TopologySection& section) {
  params.second_pass = peek_routing(section.root).algorithm.takes_intermediates;
  section.require_room(std::pow(params.degree, params.stages) * (params.stages + 1),
                       params.degree * params.multiplicity());
  return section.build<Butterfly>(params);
}

KeyTable fat_tree_table(Staged<FatTreeParams>& params, const SharedKeys& /*shared*/) {
  return {required("levels", params.stages, 1, kMaxDimensions), degree_key(params.degree),
          SharedKeys::link_delays(params.level_delays, params.stages, "levels of links", 1),
          SharedKeys::terminal_delay(params.terminal_delay)};
}

std::shared_ptr<const Topology> build_fat_tree(const Staged<FatTreeParams>& params,
                                               const TopologySection& section) {
  const double routers_below_top = std::pow(params.degree, params.stages - 1) * (params.stages - 1);
  section.require_room(routers_below_top, 2 * params.degree);
  return section.build<FatTree>(params);
}

template <unsigned kLeastDimensions>
KeyTable regular_graph_table(RegularGraphParams& params, const SharedKeys& shared) {
  return KeyTable{SharedKeys::dimensions(params.dimensions, kLeastDimensions),
                  {"directed", params.directed},
                  SharedKeys::link_delay(params.link_delay)} +
         shared.terminals(params.terminals);
}

std::string regular_graph_name(const RegularGraphParams& params, std::string_view kind) {
  return fmt::format("{}-dimensional {}{}", params.dimensions, params.directed ? "directed " : "", kind);
}

struct WrappedButterflyParams : RegularGraphParams {
  unsigned degree = 2;
};

KeyTable wrapped_butterfly_table(WrappedButterflyParams& params, const SharedKeys& shared) {
  return regular_graph_table<2>(params, shared) + KeyTable{degree_key(params.degree)};
}

std::shared_ptr<const Topology> build_wrapped_butterfly(WrappedButterflyParams params,
                                                        const TopologySection& section) {
  const unsigned degree = params.degree;
  section.require_room(std::pow(degree, params.dimensions) * params.dimensions,
                       params.terminals.per_router + degree * (params.directed ? 1 : 2));
  return section.tabulate(section.keys.blaming_keys([&] { return wrapped_butterfly(params, degree); }),
                          regular_graph_name(params, fmt::format("wrapped butterfly of degree {}", degree)),
                          "dimensions");
}

std::shared_ptr<const Topology> build_shuffle_exchange(RegularGraphParams params,
                                                       const TopologySection& section) {
  section.require_room(std::pow(2, params.dimensions), params.terminals.per_router + 1);
  return section.tabulate(section.keys.blaming_keys([&] { return shuffle_exchange(params); }),
                          regular_graph_name(params, "shuffle-exchange network"), "dimensions");
}

KeyTable dragonfly_table(DragonflyParams& params, const SharedKeys& shared) {
  const auto read_groups = [&params](Section& section, std::string_view key) {
    params.groups = section.integer(key, params.most_groups(), 2, kMaxRouters);
  };
  return KeyTable{required("routers_per_group", params.routers_per_group, 1, kMaxPorts),
                  required("global_links", params.global_links, 1, kMaxPorts),
                  {"groups", read_groups},
                  {"global_wiring", params.wiring, kGlobalWirings},
                  if_given({"fixed_lanes", params.fixed_lanes}),
                  SharedKeys::delay("local_delay", params.local_delay),
                  SharedKeys::delay("global_delay", params.global_delay)} +
         shared.terminals(params.terminals);
}

std::shared_ptr<const Topology> build_dragonfly(DragonflyParams params, const TopologySection& section) {
  section.keys.refuse_unread({"link_delay"}, "kind",
                             "a dragonfly, which takes 'local_delay' and 'global_delay'");
  if (params.groups <= params.most_groups()) {
    section.require_room(params.routers_per_group * params.groups,
                         params.terminals.per_router + params.routers_per_group - 1 +
                             global_links_in_use(params) / static_cast<double>(params.routers_per_group));
  }
  return section.build<Dragonfly>(params);
}

KeyTable slim_fly_table(SlimFlyParams& params, const SharedKeys& shared) {
  return KeyTable{required("q", params.q, 2, kMaxRouters), SharedKeys::link_delay(params.link_delay)} +
         shared.terminals(params.terminals);
}

std::shared_ptr<const Topology> build_slim_fly(SlimFlyParams params, const TopologySection& section) {
  section.require_room(2.0 * params.q * params.q, params.terminals.per_router + 1.5 * params.q - 0.5);
  return section.build<SlimFly>(params);
}

}  // namespace

TopologyKind butterfly_kind() { return {butterfly_table, build_butterfly}; }
TopologyKind multibutterfly_kind() { return {multibutterfly_table, build_butterfly}; }
TopologyKind fat_tree_kind() { return {fat_tree_table, build_fat_tree}; }
TopologyKind wrapped_butterfly_kind() { return {wrapped_butterfly_table, build_wrapped_butterfly}; }
TopologyKind shuffle_exchange_kind() { return {regular_graph_table<1>, build_shuffle_exchange}; }
TopologyKind dragonfly_kind() { return {dragonfly_table, build_dragonfly}; }
TopologyKind slim_fly_kind() { return {slim_fly_table, build_slim_fly}; }

}  // namespace flitwave
