// The keys of `traffic` that describe a collective.
#include <fmt/format.h>

#include "flitwave/models/topology/arcs.hpp"
#include "flitwave/models/topology/degrees.hpp"
#include "flitwave/tb/collective/broadcast.hpp"
#include "flitwave/tb/collective/dispersal.hpp"
#include "flitwave/tb/collective/exchange.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {
namespace {

constexpr std::array<Named<bool>, 2> kExchanges{{{"scheduled", true}, {"unscheduled", false}}};

constexpr std::int64_t kMaxMessageBytes = std::int64_t{1} << 26U;

unsigned flit_bytes_of(Section& root) { return peek_router(root, "flit_bytes").flit_bytes; }

void require_two_nodes(const Section& traffic, std::uint64_t nodes) {
  if (nodes < 2) traffic.fail("collective", "this needs at least two nodes, and the fabric has one");
}

/// A node is a router's terminals, so all must have the same number.
void require_equal_nodes(const Section& traffic, const Topology& topology) {
  const unsigned each = terminals_per_node(topology);
  const auto router_of = [&](TerminalId terminal) { return topology.injection(terminal).router; };
  for (TerminalId id = 1; id <= topology.terminals(); ++id) {
    if ((id == topology.terminals() || router_of(id) != router_of(id - 1)) != (id % each == 0))
      traffic.fail("collective", "this needs the same number of terminals on every router that has any");
  }
}

KeyTable broadcast_table(Broadcast& plan, unsigned flit_bytes) {
  return {{"algorithm", plan.algorithm, kBroadcastAlgorithms},
          {"message_flits", plan.message_flits, 1, kMaxMessageBytes / flit_bytes},
          {"segments", plan.segments, 1, kMaxFlits},
          {"repeats", plan.repeats, 1, 1'000'000},
          {"acknowledge", plan.acknowledge},
          {"all_port", plan.all_port}};
}

void read_broadcast(Section& root, Section& traffic, const Topology& topology, Scenario& scenario) {
  require_equal_nodes(traffic, topology);
  Broadcast broadcast;
  read_keys(traffic, broadcast_table(broadcast, flit_bytes_of(root)));
  const std::uint64_t flits = broadcast.message_flits;
  const std::uint64_t segments = broadcast.segments;
  if (segments > flits)
    traffic.fail("segments", fmt::format("a message of {} flits cannot have {} segments", flits, segments));
  if (flits > segments * kMaxFlits) {
    traffic.fail("message_flits",
                 fmt::format("a segment is one packet, with a limit of {} flits, so this needs {} segments",
                             kMaxFlits, (flits + kMaxFlits - 1) / kMaxFlits));
  }
  broadcast.tree = broadcast_tree(topology, broadcast.algorithm, broadcast.all_port);
  require_two_nodes(traffic, broadcast.tree.nodes());
  scenario.traffic.packets = broadcast.census();
  scenario.collective = broadcast;
}

/// Fails unless the terminals can relay each packet of a schedule over the very link that it names.
void require_relays(Section& root, const Section& traffic, const Topology& topology) {
  if (const RoutingKind routing = peek_routing(root).algorithm;
      !routing.follows_shortest_paths || routing.takes_intermediates)
    traffic.fail("algorithm", "a schedule names its own links, so it needs minimal routing");
  if (const std::optional<Value> faults = root.take_unless("faults", "none"))
    faults->fail("a schedule cannot go round faults; traffic.algorithm: unscheduled can");
  if (topology.terminals() / terminals_per_node(topology) != topology.routers())
    traffic.fail("algorithm", "a schedule relays its packets through terminals, so every router needs some");
  if (const unsigned links = most_links_out(topology); terminals_per_node(topology) < links) {
    traffic.fail("algorithm", fmt::format("a schedule uses all {0} links of a router at once, so it needs "
                                          "topology.terminals_per_router: {0}, which is the default here",
                                          links));
  }
  const Arcs arcs(topology);
  for (const Arc& arc : arcs.all()) {
    if (arc.links == 1 && std::ranges::count(arcs.feeders_of(arc.to), arc.from) == 1) continue;
    traffic.fail("algorithm",
                 fmt::format("routers {} and {} have parallel links, and a packet cannot name one of them",
                             arc.from, arc.to));
  }
}

void read_exchange(Section& root, Section& traffic, const Topology& topology, Scenario& scenario) {
  constexpr std::uint64_t kMostNodes = 2048;
  constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 32U;
  require_equal_nodes(traffic, topology);
  const bool scheduled = traffic.choice("algorithm", kExchanges, true);
  const std::string_view length = traffic.ruling_key({"packet_bytes", "packet_flits", "message_flits"});
  const FlitCount flits =
      length == "message_flits" ? traffic.flits(length, kUsualFlits, 1) : read_packet_length(traffic);
  const std::uint64_t nodes = topology.terminals() / terminals_per_node(topology);
  require_two_nodes(traffic, nodes);
  if (nodes > kMostNodes || nodes * nodes * flits * flit_bytes_of(root) > kMostBytes) {
    traffic.fail(
        "collective",
        fmt::format(
            "the limits are {} nodes and 4 GiB of data in all; this has {} nodes, with {} flits a pair",
            kMostNodes, nodes, flits));
  }
  const std::shared_ptr<const AllToAll> schedule = scheduled ? plan_all_to_all(root, topology) : nullptr;
  if (scheduled) require_relays(root, traffic, topology);
  const Exchange exchange(topology, flits, schedule);
  scenario.collective_bytes = exchange.queue_bytes();
  refuse_oversized_traffic(root, exchange.queue_bytes() + exchange.census_bytes());
  scenario.traffic.packets = exchange.census(topology);
  scenario.collective = exchange;
}

KeyTable dispersal_table(Dispersal& plan) {
  const auto read_size = [&plan](Section& section, std::string_view key) {
    if (const std::optional<Value> given = section.take(key))
      plan.message_bytes = section.units().bytes(*given, kMaxMessageBytes / 64);
    section.record(key, plan.message_bytes);
  };
  return {{"message_bytes", read_size},
          {"pieces", plan.pieces, 1, 255},
          {"header_flits", plan.header_flits, 0, kMaxFlits}};
}

void read_dispersal(Section& root, Section& traffic, const Topology& topology, Scenario& scenario) {
  Dispersal dispersal{.pattern = read_pattern(traffic, topology, scenario.fabric.seed)};
  dispersal.messages = traffic.integer("packets_per_terminal", dispersal.messages, 1, 1'000'000);
  read_keys(traffic, dispersal_table(dispersal));
  const std::uint64_t flits = dispersal.piece_flits(flit_bytes_of(root));
  if (flits > kMaxFlits)
    traffic.fail("message_bytes",
                 fmt::format("a piece would have {} flits; the limit is {}", flits, kMaxFlits));
  scenario.traffic.flows.push_back({.pattern = dispersal.pattern,
                                    .lengths = PacketLengths(static_cast<FlitCount>(flits)),
                                    .packets_per_terminal = dispersal.messages * dispersal.pieces});
  scenario.collective = dispersal;
  scenario.collective_bytes = dispersal.coded_bytes() * topology.terminals();
}

struct CollectiveKind {
  void (*read)(Section& root, Section& traffic, const Topology&, Scenario&);
  CollectiveTraits traits;
  bool takes_all_port = false;  // that key then decides `terminal_per_link`
};

constexpr auto kCollectives = std::to_array<Named<CollectiveKind>>({
    {"broadcast", {.read = read_broadcast, .takes_all_port = true}},
    {"all_to_all", {read_exchange, {.terminal_per_link = true}}},
    {"dispersal", {read_dispersal, {.tolerates_loss = true}}},
});

}  // namespace

Keys collective_keys() {
  Broadcast unused;
  return names_of(broadcast_table(unused, 1)) + names_of(dispersal_table);
}

CollectiveTraits peek_collective(Section& root) {
  Section traffic = root.section("traffic");
  const std::optional<Value> given = traffic.take_unless("collective", "none");
  if (!given) return {};
  CollectiveKind kind = given->choice(kCollectives).value;
  if (kind.takes_all_port) kind.traits.terminal_per_link = traffic.flag("all_port", false);
  return kind.traits;
}

void read_collective(Section& root, Section& traffic, const Topology& topology, Scenario& scenario) {
  const auto& [name, kind] = traffic.at("collective").choice(kCollectives);
  traffic.record("collective", name);
  kind.read(root, traffic, topology, scenario);
  traffic.refuse_unread(traffic_keys(), "collective", fmt::format("the {} collective", name));
}

}  // namespace flitwave
