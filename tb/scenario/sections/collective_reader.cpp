// The keys of `traffic` that describe a collective.
#include <fmt/format.h>

#include "flitwave/tb/collective/broadcast.hpp"
#include "flitwave/tb/collective/dispersal.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {
namespace {

constexpr std::int64_t kMaxMessageBytes = std::int64_t{1} << 26U;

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

template <bool kScatters, bool kGathers>
void read_reduction_of(Section& root, Section& traffic, const Topology& topology, Scenario& scenario) {
  read_reduction(kScatters, kGathers, root, traffic, topology, scenario);
}

struct CollectiveKind {
  ReadWorkload* read;
  bool tolerates_loss = false;
  bool (*terminal_per_link)(Section& traffic) = [](Section&) { return false; };
};

constexpr auto kCollectives = std::to_array<Named<CollectiveKind>>({
    {"all_reduce", {read_reduction_of<true, true>}},
    {"reduce_scatter", {read_reduction_of<true, false>}},
    {"all_gather", {read_reduction_of<false, true>}},
    {"all_to_all", {.read = read_exchange, .terminal_per_link = exchanges_between_routers}},
    {"broadcast",
     {.read = read_broadcast,
      .terminal_per_link = [](Section& traffic) { return traffic.flag("all_port", false); }}},
    {"dispersal", {.read = read_dispersal, .tolerates_loss = true}},
});

}  // namespace

void require_two_nodes(const Section& traffic, std::uint64_t nodes) {
  if (nodes < 2) traffic.fail("collective", "this needs at least two nodes, and the fabric has one");
}

void require_equal_nodes(const Section& traffic, const Topology& topology) {
  const unsigned each = terminals_per_node(topology);
  const auto router_of = [&](TerminalId terminal) { return topology.injection(terminal).router; };
  for (TerminalId id = 1; id <= topology.terminals(); ++id) {
    if ((id == topology.terminals() || router_of(id) != router_of(id - 1)) != (id % each == 0))
      traffic.fail("collective", "this needs the same number of terminals on every router that has any");
  }
}

Keys collective_keys() {
  Broadcast unused;
  return names_of(broadcast_table(unused, 1)) + names_of(dispersal_table);
}

CollectiveTraits peek_collective(Section& root) {
  Section traffic = root.section("traffic");
  const std::optional<Value> given = traffic.take_unless("collective", "none");
  if (!given) return {};
  const CollectiveKind& kind = given->choice(kCollectives).value;
  return {kind.tolerates_loss, kind.terminal_per_link(traffic)};
}

void read_collective(Section& root, Section& traffic, const Topology& topology, Scenario& scenario) {
  const auto& [name, kind] = traffic.at("collective").choice(kCollectives);
  traffic.record("collective", name);
  kind.read(root, traffic, topology, scenario);
  traffic.refuse_unread(traffic.all_keys_of("traffic"), "collective", fmt::format("the {} collective", name));
}

}  // namespace flitwave
