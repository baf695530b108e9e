// The `topology` section: what a kind of topology is to the reader, and the keys that kinds share.
#pragma once

#include "flitwave/models/topology/network.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {

inline constexpr unsigned kMaxDimensions = 18;  // a hypercube with more has too many routers
static_assert(RouterId{1} << kMaxDimensions == kMaxRouters);

/// Reads two router ids, such as [0, 1], each below `routers`.
std::pair<RouterId, RouterId> read_router_pair(const Value& value, RouterId routers);

/// Reads one value for all of `count` things, or a list with a value for each. The default is 1.
std::vector<std::uint32_t> one_or_each(Section& section, std::string_view key, std::size_t count,
                                       std::string_view things,
                                       const std::function<std::uint32_t(const Value&)>& read);

/// A rate as the resolved scenario has it. One in Gb/s stays so, to hold under another clock.
Json rate_as_given(const Value& value);

/// Reads `link_rate` and `terminal_rate`, after the overrides under `links`.
void read_rates(Section& section, const Topology& topology, LinkRates& rates);

/// Makes the rows of the keys that several kinds have. A row refers to the members that it is given.
struct SharedKeys {
  unsigned usual_terminals = 1;  // the default of `terminals_per_router`

  static Key delay(std::string_view key, Delay& member);
  static Key link_delay(Delay& member) { return delay("link_delay", member); }

  /// A delay for each of the `things`, of which there are `count` less `fewer` when the row is read.
  static Key link_delays(std::vector<Delay>& member, const unsigned& count, std::string_view things,
                         unsigned fewer = 0);

  /// A list of terminals' delays is left for `customise`, once their number is known.
  static Key terminal_delay(Delay& member);
  Key terminals_per_router(unsigned& member) const;
  KeyTable terminals(TerminalParams& member) const {
    return {terminals_per_router(member.per_router), terminal_delay(member.delay)};
  }
  static Key dimensions(unsigned& member, unsigned least);
};

/// What a kind needs to build its topology, once its keys are read.
struct TopologySection {
  Section& root;
  Section& keys;
  Scenario& scenario;
  SharedKeys shared;

  Delay delay_of(const Value& value) const { return keys.units().delay(value); }

  /// Refuses a network that would not fit in memory, before it is wired. The counts may be underestimates.
  void require_room(double routers, double ports_per_router) const {
    refuse_oversized_wiring(root, scenario.model, routers, ports_per_router);
  }

  /// Applies `links`, and any list of terminals' delays, to a Grid, a WiredTopology or a Network.
  template <class Target>
  void customise(Target& target, std::size_t terminals) const {
    read_links(target.routers(),
               [&](RouterId a, RouterId b, Delay delay) { target.set_link_delay(a, b, delay); });
    const std::vector<Delay> delays = listed_terminal_delays(terminals);
    for (TerminalId id = 0; id < delays.size(); ++id) target.set_terminal_delay(id, delays[id]);
  }

  /// The rates go into the scenario, and `check_rated_links` then finds whether their links exist.
  void read_links(RouterId routers, const std::function<void(RouterId, RouterId, Delay)>& set_delay) const;
  void check_rated_links(const Topology& topology) const;
  std::vector<Delay> listed_terminal_delays(std::size_t terminals) const;

  template <class Kind, class Params>
  std::shared_ptr<const Topology> build(const Params& params) const {
    const std::shared_ptr<Kind> built = keys.blaming_keys([&] { return std::make_shared<Kind>(params); });
    customise(*built, built->terminals());
    return built;
  }

  /// Builds a Graph with a table of the network's routes. If that is too large, the error names `size_key`.
  std::shared_ptr<const Topology> tabulate(Network network, const std::string& description,
                                           std::string_view size_key) const;
};

struct TopologyKind {
  /// `table` gives the kind's keys, of which the first sets its size, and `build` makes it from their values.
  template <class Params, class Given>
  TopologyKind(KeyTable (*table)(Params&, const SharedKeys&),
               std::shared_ptr<const Topology> (*build)(Given, const TopologySection&))
      : keys([table] {
          Params unused{};
          return names_of(table(unused, {}));
        }),
        read([table, build](const TopologySection& section) {
          Params params{};
          read_keys(section.keys, table(params, section.shared));
          return build(std::forward<Given>(params), section);
        }) {}

  std::function<Keys()> keys;
  std::function<std::shared_ptr<const Topology>(const TopologySection&)> read;
};

using DescribeKind = TopologyKind();

DescribeKind hypercube_kind, hyperx_kind, mesh_kind, torus_kind, single_router_kind;
DescribeKind butterfly_kind, multibutterfly_kind, fat_tree_kind;
DescribeKind wrapped_butterfly_kind, shuffle_exchange_kind, dragonfly_kind, slim_fly_kind;
DescribeKind graph_kind, cayley_kind;

}  // namespace flitwave
