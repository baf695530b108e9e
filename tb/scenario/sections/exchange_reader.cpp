// The keys of an all-to-all, which runs as a job.
#include <fmt/format.h>

#include "flitwave/models/topology/degrees.hpp"
#include "flitwave/tb/collective/exchange.hpp"
#include "flitwave/tb/scenario/sections/job_reader.hpp"

namespace flitwave {
namespace {

enum class ExchangeAlgorithm : std::uint8_t { scheduled, unscheduled, linear, pairwise };
constexpr auto kExchangeAlgorithms = std::to_array<Named<ExchangeAlgorithm>>({
    {"scheduled", ExchangeAlgorithm::scheduled},
    {"unscheduled", ExchangeAlgorithm::unscheduled},
    {"linear", ExchangeAlgorithm::linear},
    {"pairwise", ExchangeAlgorithm::pairwise},
});

ExchangeAlgorithm read_exchange_algorithm(Section& traffic) {
  return traffic.choice("algorithm", kExchangeAlgorithms, ExchangeAlgorithm::scheduled);
}

/// Fails unless the terminals can relay each message of a schedule over the very link that it names.
void require_relays(Section& root, const Section& traffic, const Topology& topology) {
  if (const RoutingKind routing = peek_routing(root).algorithm;
      !routing.follows_shortest_paths || routing.takes_intermediates)
    traffic.fail("algorithm", "a schedule names its own links, so it needs minimal routing");
  if (const std::optional<Value> faults = root.take_unless("faults", "none"))
    faults->fail("a schedule cannot go round faults; traffic.algorithm: unscheduled can");
  if (topology.terminals() / terminals_per_node(topology) != topology.routers())
    traffic.fail("algorithm",
                 "a schedule relays its packets through terminals, so every router needs some; "
                 "algorithm: pairwise runs between any terminals");
  if (const unsigned links = most_links_out(topology); terminals_per_node(topology) < links) {
    traffic.fail("algorithm", fmt::format("a schedule uses all {0} links of a router at once, so it needs "
                                          "topology.terminals_per_router: {0}, which is the default here",
                                          links));
  }
}

JobPlan plan_scheduled(Section& root, const Section& traffic, const Topology& topology,
                       const Exchange& exchange) {
  constexpr RankId kMostRouters = 2048;
  if (exchange.nodes > kMostRouters)
    traffic.fail("collective", fmt::format("a schedule has a limit of {} routers; this has {}", kMostRouters,
                                           exchange.nodes));
  require_relays(root, traffic, topology);
  const std::shared_ptr<const AllToAll> schedule = plan_all_to_all(root, topology);
  double hops = 0;
  for (RouterId to = 1; to < exchange.nodes; ++to) hops += static_cast<double>(schedule->path(0, to).size());
  refuse_oversized_job(root, traffic, 2 * hops * exchange.nodes);
  return exchange.scheduled(topology, *schedule);
}

}  // namespace

bool exchanges_between_routers(Section& traffic) {
  const ExchangeAlgorithm algorithm = read_exchange_algorithm(traffic);
  return algorithm == ExchangeAlgorithm::scheduled || algorithm == ExchangeAlgorithm::unscheduled;
}

void read_exchange(Section& root, Section& traffic, const Topology& topology, Scenario& scenario) {
  const ExchangeAlgorithm algorithm = read_exchange_algorithm(traffic);
  Exchange exchange;
  std::vector<TerminalId> placement = id_range(0, topology.terminals());
  if (exchanges_between_routers(traffic)) {
    require_equal_nodes(traffic, topology);
    traffic.refuse_unread({"ranks", "placement"}, "algorithm",
                          "an all-to-all between routers; use algorithm: linear or pairwise");
    exchange.ranks_per_node = terminals_per_node(topology);
  } else {
    placement = read_ranks(traffic, topology, scenario.fabric.seed);
  }
  exchange.nodes = static_cast<RankId>(placement.size() / exchange.ranks_per_node);
  require_two_nodes(traffic, exchange.nodes);

  // Unless told otherwise, a message is one packet, as long as its size is given in flits and fits in one.
  const unsigned flit_bytes = flit_bytes_of(root);
  std::optional<std::uint64_t> bytes = read_message_size(traffic, flit_bytes);
  if (!bytes && !gives_packet_size(traffic))
    bytes = flit_bytes * traffic.record("message_flits", kUsualFlits);
  const bool one_packet =
      traffic.resolved().value<std::uint64_t>("message_flits", kMaxFlits + 1) <= kMaxFlits;
  const std::uint64_t packet_bytes =
      read_packet_size(traffic, flit_bytes, one_packet ? *bytes : kUsualPacketBytes);
  exchange.bytes = bytes.value_or(packet_bytes);

  refuse_oversized_job(root, traffic, 2 * static_cast<double>(exchange.pairs()));
  JobPlan plan = algorithm == ExchangeAlgorithm::scheduled
                     ? plan_scheduled(root, traffic, topology, exchange)
                     : exchange.direct(algorithm == ExchangeAlgorithm::pairwise);
  plan.placement = std::move(placement);
  plan.packet_bytes = packet_bytes;
  adopt_job(root, traffic, topology, std::move(plan), scenario);
}

}  // namespace flitwave
