#include <fmt/format.h>

#include "flitwave/models/topology/arcs.hpp"
#include "flitwave/models/topology/degrees.hpp"
#include "flitwave/tb/collective/broadcast.hpp"
#include "flitwave/tb/collective/dispersal.hpp"
#include "flitwave/tb/collective/exchange.hpp"
#include "flitwave/tb/scenario/memory.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"
#include "flitwave/tb/scenario/sections/schedule_reader.hpp"

namespace flitwave {
namespace {

constexpr auto kCollectives =
    std::to_array<Named<CollectiveKind>>({{"broadcast", CollectiveKind::broadcast},
                                          {"all_to_all", CollectiveKind::all_to_all},
                                          {"dispersal", CollectiveKind::dispersal}});
constexpr std::array<Named<bool>, 2> kExchanges{{{"scheduled", true}, {"unscheduled", false}}};

constexpr std::int64_t kMaxMessageBytes = std::int64_t{1} << 26U;

unsigned flit_bytes_of(Section& root) {
  Section router = root.section("router", keys_of("router"));
  return read_flit_bytes(router);
}

void require_two_nodes(const Section& traffic, std::uint64_t nodes) {
  if (nodes < 2) traffic.fail("collective", "this needs at least two nodes, and the fabric has one");
}

void read_broadcast(Section& root, Section& traffic, const Topology& topology, Scenario& scenario) {
  const BroadcastAlgorithm algorithm =
      traffic.choice("algorithm", kBroadcastAlgorithms, BroadcastAlgorithm::hypercube);
  const auto flits =
      traffic.integer<std::uint64_t>("message_flits", 4, 1, kMaxMessageBytes / flit_bytes_of(root));
  const auto segments = traffic.integer<std::uint64_t>("segments", 1, 1, kMaxFlits);
  if (segments > flits)
    traffic.fail("segments", fmt::format("a message of {} flits cannot have {} segments", flits, segments));
  if (flits > segments * kMaxFlits) {
    traffic.fail("message_flits",
                 fmt::format("a segment is one packet, with a limit of {} flits, so this needs {} segments",
                             kMaxFlits, (flits + kMaxFlits - 1) / kMaxFlits));
  }
  const auto repeats = traffic.integer<std::uint64_t>("repeats", 1, 1, 1'000'000);
  const bool acknowledge = traffic.flag("acknowledge", false);
  const unsigned terminals = traffic.flag("all_port", false) ? terminals_per_node(topology) : 1;
  const Broadcast broadcast{{topology, algorithm, terminals}, flits, segments, repeats, acknowledge};
  require_two_nodes(traffic, broadcast.tree.nodes());
  scenario.traffic.packets = broadcast.census();
  scenario.collective = broadcast;
}

void require_relays(Section& root, const Section& traffic, const Topology& topology) {
  if (algorithm_of(root) != make_minimal_routing)
    traffic.fail("algorithm", "a schedule names its own links, so it needs minimal routing");
  if (const std::optional<Value> faults = root.peek("faults"); faults && !faults->is_word("none"))
    faults->fail("a schedule cannot go round faults; traffic.algorithm: unscheduled can");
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
  const bool scheduled = traffic.choice("algorithm", kExchanges, true);
  const std::string_view length = traffic.ruling_key({"packet_flits", "message_flits"});
  const FlitCount flits = traffic.integer(length, FlitCount{4}, 1, kMaxFlits);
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

void read_dispersal(Section& root, Section& traffic, const Topology& topology, Scenario& scenario) {
  Dispersal dispersal{.pattern = read_pattern(traffic, topology, scenario.fabric.seed)};
  dispersal.messages = traffic.integer("packets_per_terminal", dispersal.messages, 1, 1'000'000);
  dispersal.message_bytes =
      traffic.integer("message_bytes", dispersal.message_bytes, 1, kMaxMessageBytes / 64);
  dispersal.pieces = traffic.integer("pieces", dispersal.pieces, 1, 255);
  dispersal.header_flits = traffic.integer("header_flits", dispersal.header_flits, 0, kMaxFlits);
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

}  // namespace

std::optional<CollectiveKind> collective_of(Section& root) {
  const std::optional<Value> given = root.section("traffic", keys_of("traffic")).peek("collective");
  if (!given || given->is_word("none")) return std::nullopt;
  return given->choice(kCollectives).value;
}

bool needs_terminal_per_link(Section& root) {
  const std::optional<CollectiveKind> kind = collective_of(root);
  return kind == CollectiveKind::all_to_all ||
         (kind == CollectiveKind::broadcast &&
          root.section("traffic", keys_of("traffic")).flag("all_port", false));
}

void read_collective(Section& root, Section& traffic, const Topology& topology, Scenario& scenario) {
  const CollectiveKind kind = traffic.choice("collective", kCollectives, CollectiveKind::broadcast);
  const auto read = kind == CollectiveKind::broadcast    ? read_broadcast
                    : kind == CollectiveKind::all_to_all ? read_exchange
                                                         : read_dispersal;
  read(root, traffic, topology, scenario);
  traffic.refuse_unread(keys_of("traffic"), "collective",
                        fmt::format("the {} collective", name_of(kCollectives, kind)));
}

}  // namespace flitwave
