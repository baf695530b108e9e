// Topologies whose routers have coordinates.
#include <fmt/format.h>

#include "flitwave/models/topology/hyperx.hpp"
#include "flitwave/models/topology/mesh.hpp"
#include "flitwave/models/topology/torus.hpp"
#include "flitwave/tb/scenario/sections/topology_section.hpp"

namespace flitwave {
namespace {

GridParams grid_without_dimensions(const TopologySection& section) {
  const TerminalParams terminals = section.terminals();
  return {.terminals_per_router = terminals.per_router, .terminal_delay = terminals.delay};
}

template <class Kind>
std::shared_ptr<const Topology> read_grid(const TopologySection& section,
                                          const std::vector<std::uint32_t>& shape,
                                          std::string_view shape_key) {
  GridParams params = grid_without_dimensions(section);
  const auto links = section.one_or_each(
      "links_per_pair", shape.size(), "dimensions",
      [](const Value& value) { return static_cast<std::uint32_t>(value.integer(1, kMaxPorts)); });
  const std::vector<Delay> delays = section.link_delays(shape.size(), "dimensions");
  for (std::size_t at = 0; at < shape.size(); ++at)
    params.dimensions.push_back({shape[at], links[at], delays[at]});
  const auto built = section.keys.at(shape_key).blaming([&] { return std::make_shared<Kind>(params); });
  section.override_links(*built);
  return built;
}

template <class Kind>
std::shared_ptr<const Topology> read_shaped(const TopologySection& section) {
  constexpr std::string_view kExpected = "the routers along each dimension, such as [4, 4]";
  const Value value = section.keys.require("shape", "[4, 4]");
  const std::vector<std::uint32_t> shape = value.integers(kExpected, 1, kMaxRouters);
  if (shape.empty()) value.expected(kExpected);
  if (shape.size() > kMaxDimensions)
    value.fail(fmt::format("the limit is {} dimensions and {} routers", kMaxDimensions, kMaxRouters));
  return read_grid<Kind>(section, section.keys.record("shape", shape), "shape");
}

}  // namespace

std::shared_ptr<const Topology> read_hypercube(const TopologySection& section) {
  return read_grid<HyperX>(section, std::vector<std::uint32_t>(section.dimensions(1), 2), "dimensions");
}

std::shared_ptr<const Topology> read_hyperx(const TopologySection& section) {
  return read_shaped<HyperX>(section);
}
std::shared_ptr<const Topology> read_mesh(const TopologySection& section) {
  return read_shaped<Mesh>(section);
}
std::shared_ptr<const Topology> read_torus(const TopologySection& section) {
  return read_shaped<Torus>(section);
}

std::shared_ptr<const Topology> read_single_router(const TopologySection& section) {
  return std::make_shared<HyperX>(grid_without_dimensions(section));
}

}  // namespace flitwave
