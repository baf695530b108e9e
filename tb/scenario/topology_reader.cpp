#include <algorithm>

#include <fmt/core.h>

#include "flitwave/models/topology/hyperx.hpp"
#include "flitwave/models/topology/mesh.hpp"
#include "flitwave/models/topology/torus.hpp"
#include "flitwave/tb/scenario/durations.hpp"
#include "flitwave/tb/scenario/readers.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kMaxDimensions = 18;  // a cube with more has too many routers
static_assert(RouterId{1} << kMaxDimensions == kMaxRouters);

struct TopologySection {
  Section& keys;
  double clock;

  /// One value for all dimensions, or a list with one for each.
  template <class Read>
  std::vector<std::uint32_t> per_dimension(std::string_view key, std::size_t dimensions, Read read) const {
    const std::optional<Value> value = keys.take(key);
    if (!value || !value->is_list()) {
      return std::vector<std::uint32_t>(dimensions,
                                        keys.record<std::uint32_t>(key, value ? read(*value) : 1));
    }
    if (value->node().items.size() != dimensions)
      value->expected(fmt::format("one value, or one for each of the {} dimensions", dimensions));
    std::vector<std::uint32_t> values;
    for (const Value& item : value->list("a list")) values.push_back(read(item));
    return keys.record(key, values);
  }

  GridParams terminals() const {
    GridParams params;
    params.terminals_per_router = keys.integer("terminals_per_router", 1U, 1, kMaxPorts);
    const std::optional<Value> delay = keys.take("terminal_delay");
    params.terminal_delay = keys.record<Delay>("terminal_delay", delay ? read_delay(*delay, clock) : 1);
    return params;
  }

  void override_links(Grid& grid) const {
    Json resolved = Json::array();
    if (const std::optional<Value> links = keys.take("links")) {
      for (const Value& item : links->list("a list such as [{between: [0, 1], delay: 40}]")) {
        Section link(item, {"between", "delay"});
        const Value between = link.require("between", "[0, 1]");
        const std::vector<Value> ends = between.list("two routers, such as [0, 1]");
        if (ends.size() != 2) between.expected("two routers, such as [0, 1]");
        const auto a = static_cast<RouterId>(ends[0].integer(0, grid.routers() - 1));
        const auto b = static_cast<RouterId>(ends[1].integer(0, grid.routers() - 1));
        const Delay delay = read_delay(link.require("delay", "40"), clock);
        link.blaming_keys([&] { grid.set_link_delay(a, b, delay); });
        resolved.push_back({{"between", {a, b}}, {"delay", delay}});
      }
    }
    keys.record("links", resolved);
  }

  template <class Kind>
  std::shared_ptr<const Topology> grid(const std::vector<std::uint32_t>& shape,
                                       std::string_view shape_key) const {
    GridParams params = terminals();
    const auto links = per_dimension("links_per_pair", shape.size(), [](const Value& value) {
      return static_cast<std::uint32_t>(value.integer(1, kMaxPorts));
    });
    const auto delays = per_dimension("link_delay", shape.size(),
                                      [&](const Value& value) { return read_delay(value, clock); });
    for (std::size_t at = 0; at < shape.size(); ++at)
      params.dimensions.push_back({shape[at], links[at], delays[at]});
    std::shared_ptr<Kind> built;
    try {
      built = std::make_shared<Kind>(params);
    } catch (const ParameterError& error) {
      keys.fail(shape_key, error.what());
    }
    override_links(*built);
    return built;
  }
};

std::shared_ptr<const Topology> read_hypercube(const TopologySection& section) {
  const Value value = section.keys.require("dimensions", "6");
  if (value.is_list()) value.expected("the number of dimensions, such as 6");
  const auto dimensions = static_cast<std::size_t>(value.integer(1, kMaxCount));
  if (dimensions > kMaxDimensions) {
    value.fail(fmt::format("more than {} dimensions is more than the limit of {} routers", kMaxDimensions,
                           kMaxRouters));
  }
  section.keys.record("dimensions", dimensions);
  return section.grid<HyperX>(std::vector<std::uint32_t>(dimensions, 2), "dimensions");
}

template <class Kind>
std::shared_ptr<const Topology> read_shaped(const TopologySection& section) {
  constexpr std::string_view kExpected = "the routers along each dimension, such as [4, 4]";
  const Value value = section.keys.require("shape", "[4, 4]");
  std::vector<std::uint32_t> shape;
  for (const Value& size : value.list(kExpected))
    shape.push_back(static_cast<std::uint32_t>(size.integer(1, kMaxRouters)));
  if (shape.empty()) value.expected(kExpected);
  if (shape.size() > kMaxDimensions) {
    value.fail(fmt::format("the limit is {} dimensions and {} routers", kMaxDimensions, kMaxRouters));
  }
  return section.grid<Kind>(section.keys.record("shape", shape), "shape");
}

std::shared_ptr<const Topology> read_single_router(const TopologySection& section) {
  return std::make_shared<HyperX>(section.terminals());
}

using ReadTopology = std::shared_ptr<const Topology>(const TopologySection&);

constexpr auto kTopologies = std::to_array<Named<ReadTopology*>>({
    {"hypercube", read_hypercube},
    {"hyperx", read_shaped<HyperX>},
    {"mesh", read_shaped<Mesh>},
    {"torus", read_shaped<Torus>},
    {"single_router", read_single_router},
});

}  // namespace

std::shared_ptr<const Topology> read_topology(Section& root, double clock_picoseconds) {
  const Keys& keys = keys_of("topology");
  Section section(root.require("topology", "{kind: hypercube, dimensions: 6}"), keys);
  const auto& [kind, read] = section.require("kind", "hypercube").choice(kTopologies);
  section.record("kind", kind);

  const bool shaped =
      read != read_hypercube && read != read_single_router;  // name a mix-up before what it hides
  const std::string what = fmt::format("a {}", kind);
  if (read == read_hypercube) section.refuse_unread({"shape"}, "kind", what + ", which takes 'dimensions'");
  if (shaped) section.refuse_unread({"dimensions"}, "kind", what + ", which takes 'shape'");

  std::shared_ptr<const Topology> topology = read({section, clock_picoseconds});
  section.refuse_unread(keys, "kind", what);
  root.record("topology", section.resolved());
  return topology;
}

}  // namespace flitwave
