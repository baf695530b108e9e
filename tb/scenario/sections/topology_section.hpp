// The `topology` section, with the keys that many kinds share.
#pragma once

#include <fmt/format.h>

#include "flitwave/models/topology/network.hpp"
#include "flitwave/tb/scenario/sections/durations.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {

inline constexpr unsigned kMaxDimensions = 18;  // a hypercube with more has too many routers
static_assert(RouterId{1} << kMaxDimensions == kMaxRouters);

/// Reads two router ids, such as [0, 1], each below `routers`.
std::pair<RouterId, RouterId> read_router_pair(const Value& value, RouterId routers);

struct TopologySection {
  Section& root;
  Section& keys;
  Scenario& scenario;
  unsigned usual_terminals = 1;  // the default of `terminals_per_router`

  Delay delay_of(const Value& value) const { return read_delay(value, scenario.clock_picoseconds); }
  Delay delay(std::string_view key) const;
  TerminalParams terminals() const;
  unsigned required(std::string_view key, unsigned example, unsigned least, unsigned most) const;
  unsigned dimensions(unsigned least) const;

  /// Refuses a network that would not fit in memory, before it is wired. The counts may be underestimates.
  void require_room(double routers, double ports_per_router) const {
    refuse_oversized_wiring(root, scenario.model, routers, ports_per_router);
  }

  /// Reads one value for all of `count` things, or a list with a value for each. The default is 1.
  template <class Read>
  std::vector<std::uint32_t> one_or_each(std::string_view key, std::size_t count, std::string_view things,
                                         Read read) const {
    const std::optional<Value> value = keys.take(key);
    if (!value || !value->is_list()) {
      std::vector<std::uint32_t> same(count, keys.record<std::uint32_t>(key, value ? read(*value) : 1));
      return same;
    }
    if (value->node().items.size() != count)
      value->expected(fmt::format("one value, or one for each of the {} {}", count, things));
    std::vector<std::uint32_t> values;
    for (const Value& item : value->list("a list")) values.push_back(read(item));
    return keys.record(key, values);
  }

  std::vector<Delay> link_delays(std::size_t count, std::string_view things) const {
    return one_or_each("link_delay", count, things, [this](const Value& value) { return delay_of(value); });
  }

  /// Applies the delays listed under `links` to a Grid, a WiredTopology or a Network.
  template <class Target>
  void override_links(Target& target) const {
    Json resolved = Json::array();
    if (const std::optional<Value> links = keys.take("links")) {
      for (const Value& item : links->list("a list such as [{between: [0, 1], delay: 40}]")) {
        Section link(item, {"between", "delay"});
        const std::pair<RouterId, RouterId> ends =
            read_router_pair(link.require("between", "[0, 1]"), target.routers());
        const Delay cycles = delay_of(link.require("delay", "40"));
        link.blaming_keys([&] { target.set_link_delay(ends.first, ends.second, cycles); });
        resolved.push_back({{"between", ends}, {"delay", cycles}});
      }
    }
    keys.record("links", resolved);
  }

  template <class Kind, class Params>
  std::shared_ptr<const Topology> build(const Params& params) const {
    const std::shared_ptr<Kind> built = keys.blaming_keys([&] { return std::make_shared<Kind>(params); });
    override_links(*built);
    return built;
  }

  /// Builds a Graph with a table of the network's routes. If that is too large, the error names `size_key`.
  std::shared_ptr<const Topology> tabulate(Network network, const std::string& description,
                                           std::string_view size_key) const;
};

using ReadTopology = std::shared_ptr<const Topology>(const TopologySection&);

ReadTopology read_hypercube, read_hyperx, read_mesh, read_torus, read_single_router;
ReadTopology read_butterfly, read_multibutterfly, read_fat_tree;
ReadTopology read_wrapped_butterfly, read_shuffle_exchange, read_dragonfly, read_slim_fly;
ReadTopology read_graph, read_cayley;

}  // namespace flitwave
