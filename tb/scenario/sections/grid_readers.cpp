// Topologies whose routers have coordinates.
#include <fmt/format.h>

#include "flitwave/models/topology/hyperx.hpp"
#include "flitwave/models/topology/mesh.hpp"
#include "flitwave/models/topology/torus.hpp"
#include "flitwave/tb/scenario/sections/topology_section.hpp"

namespace flitwave {
namespace {

struct GridChoice {
  std::string_view size_key = "shape";
  unsigned dimensions = 0;
  std::vector<std::uint32_t> shape;  // empty for a hypercube
  std::vector<std::uint32_t> links_per_pair;
  std::vector<Delay> link_delays;
  TerminalParams terminals;
};

KeyTable grid_table(GridChoice& grid, const SharedKeys& shared) {
  const auto read_links = [&grid](Section& section, std::string_view key) {
    grid.links_per_pair = one_or_each(section, key, grid.dimensions, "dimensions", [](const Value& value) {
      return static_cast<std::uint32_t>(value.integer(1, kMaxPorts));
    });
  };
  return shared.terminals(grid.terminals) +
         KeyTable{{"links_per_pair", read_links},
                  SharedKeys::link_delays(grid.link_delays, grid.dimensions, "dimensions")};
}

KeyTable hypercube_table(GridChoice& grid, const SharedKeys& shared) {
  const Key size = SharedKeys::dimensions(grid.dimensions, 1);
  grid.size_key = size.name;
  return KeyTable{size} + grid_table(grid, shared);
}

KeyTable shaped_table(GridChoice& grid, const SharedKeys& shared) {
  const auto read_shape = [&grid](Section& section, std::string_view key) {
    constexpr std::string_view kExpected = "the routers along each dimension, such as [4, 4]";
    const Value value = section.require(key, "[4, 4]");
    grid.shape = section.record(key, value.integers(kExpected, 1, kMaxRouters));
    if (grid.shape.empty()) value.expected(kExpected);
    if (grid.shape.size() > kMaxDimensions)
      value.fail(fmt::format("the limit is {} dimensions and {} routers", kMaxDimensions, kMaxRouters));
    grid.dimensions = grid.shape.size();
  };
  return KeyTable{{grid.size_key, read_shape}} + grid_table(grid, shared);
}

template <class Kind>
std::shared_ptr<const Topology> build_grid(GridChoice grid, const TopologySection& section) {
  grid.shape.resize(grid.dimensions, 2);
  GridParams params{.terminals_per_router = grid.terminals.per_router,
                    .terminal_delay = grid.terminals.delay};
  for (std::size_t at = 0; at < grid.dimensions; ++at)
    params.dimensions.push_back({grid.shape[at], grid.links_per_pair[at], grid.link_delays[at]});
  const auto built = section.keys.at(grid.size_key).blaming([&] { return std::make_shared<Kind>(params); });
  section.customise(*built, built->terminals());
  return built;
}

KeyTable single_router_table(TerminalParams& terminals, const SharedKeys& shared) {
  return shared.terminals(terminals);
}

std::shared_ptr<const Topology> build_single_router(TerminalParams terminals,
                                                    const TopologySection& section) {
  const auto built = std::make_shared<HyperX>(
      GridParams{.terminals_per_router = terminals.per_router, .terminal_delay = terminals.delay});
  section.customise(*built, built->terminals());
  return built;
}

}  // namespace

TopologyKind hypercube_kind() { return {hypercube_table, build_grid<HyperX>}; }
TopologyKind hyperx_kind() { return {shaped_table, build_grid<HyperX>}; }
TopologyKind mesh_kind() { return {shaped_table, build_grid<Mesh>}; }
TopologyKind torus_kind() { return {shaped_table, build_grid<Torus>}; }
TopologyKind single_router_kind() { return {single_router_table, build_single_router}; }

}  // namespace flitwave
