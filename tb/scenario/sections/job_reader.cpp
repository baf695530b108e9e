// The keys of `traffic` that describe a job: a GOAL file, or a collective that runs as one.
#include <bit>
#include <numeric>

#include <fmt/format.h>

#include "flitwave/models/topology/degrees.hpp"
#include "flitwave/models/topology/grid.hpp"
#include "flitwave/tb/collective/exchange.hpp"
#include "flitwave/tb/collective/reduction.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/job/goal_reader.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {
namespace {

constexpr std::uint64_t kUsualVectorBytes = 1U << 20U;
constexpr std::uint64_t kUsualPacketBytes = 4096;

enum class ReductionAlgorithm : std::uint8_t { ring, halving_doubling, by_dimension };
constexpr auto kReductionAlgorithms = std::to_array<Named<ReductionAlgorithm>>({
    {"ring", ReductionAlgorithm::ring},
    {"halving_doubling", ReductionAlgorithm::halving_doubling},
    {"by_dimension", ReductionAlgorithm::by_dimension},
});

enum class ExchangeAlgorithm : std::uint8_t { scheduled, unscheduled, linear, pairwise };
constexpr auto kExchangeAlgorithms = std::to_array<Named<ExchangeAlgorithm>>({
    {"scheduled", ExchangeAlgorithm::scheduled},
    {"unscheduled", ExchangeAlgorithm::unscheduled},
    {"linear", ExchangeAlgorithm::linear},
    {"pairwise", ExchangeAlgorithm::pairwise},
});

/// A message's size in bytes, from whichever of its two keys rules. None if neither is given.
std::optional<std::uint64_t> read_message_size(Section& traffic, unsigned flit_bytes) {
  const std::string_view key =
      traffic.take_one_of({"message_bytes", "message_flits"}, "a message whose size");
  const std::optional<Value> given = traffic.peek(key);
  if (!given) return std::nullopt;
  if (key == "message_bytes") return traffic.record(key, traffic.units().bytes(*given, kMaxJobMessageBytes));
  const std::int64_t most = kMaxJobMessageBytes / flit_bytes;
  const bool plain = parse_number(given->node().text).has_value();
  return flit_bytes *
         traffic.record(
             key, plain ? given->integer(1, most)
                        : (traffic.units().bytes(*given, most * flit_bytes) + flit_bytes - 1) / flit_bytes);
}

bool gives_packet_size(const Section& traffic) {
  return traffic.peek("packet_flits") || traffic.peek("packet_bytes");
}

std::uint64_t read_packet_size(Section& traffic, unsigned flit_bytes,
                               std::uint64_t usual = kUsualPacketBytes) {
  if (!gives_packet_size(traffic))
    return flit_bytes * traffic.record("packet_flits", (usual + flit_bytes - 1) / flit_bytes);
  const std::uint64_t flits = read_packet_length(traffic);
  return traffic.resolved().value("packet_bytes", flits * flit_bytes);
}

std::vector<TerminalId> read_listed_placement(const Value& given, const Topology& topology) {
  std::vector<TerminalId> placement;
  std::vector<bool> taken(topology.terminals());
  for (const Value& item : given.list("a list")) {
    const TerminalId terminal = placement.emplace_back(read_terminal(item, topology));
    if (taken[terminal])
      item.fail(fmt::format("terminal {} is listed twice, and each rank needs its own", terminal));
    taken[terminal] = true;
  }
  return placement;
}

/// The terminal of each rank. Without a number of `ranks`, there is one for each terminal or listed place.
std::vector<TerminalId> read_placement(Section& traffic, const Topology& topology, std::uint64_t seed,
                                       std::optional<RankId> ranks) {
  constexpr std::string_view kKey = "placement";
  const std::optional<Value> given = traffic.take_unless(kKey, "linear");
  if (given && given->is_list()) {
    const std::vector<TerminalId> placement = read_listed_placement(*given, topology);
    if (placement.size() != ranks.value_or(placement.size()))
      given->fail(fmt::format("the job has {}, and this lists {}", counted(*ranks, "rank"),
                              counted(placement.size(), "terminal")));
    return traffic.record(kKey, placement);
  }
  if (given && !given->is_word("random"))
    given->expected("linear, random, or a terminal for each rank, such as [0, 5, 2]");
  traffic.record(kKey, given ? "random" : "linear");
  std::vector<TerminalId> placement = id_range(0, topology.terminals());
  Random random(seed, Purpose::placement, 0);
  for (TerminalId at = 0; given && at < placement.size(); ++at)
    std::swap(placement[at], placement[at + random.below(topology.terminals() - at)]);
  placement.resize(ranks.value_or(topology.terminals()));
  return placement;
}

std::vector<TerminalId> read_ranks(Section& traffic, const Topology& topology, std::uint64_t seed) {
  require_two_nodes(traffic, topology.terminals());
  std::optional<RankId> ranks;
  traffic.record("ranks", "all");
  if (const std::optional<Value> given = traffic.take_unless("ranks", "all")) {
    ranks = traffic.record("ranks", given->integer(2, topology.terminals(),
                                                   fmt::format("all, or 2 to {} ranks, one for each terminal",
                                                               topology.terminals())));
  }
  std::vector<TerminalId> placement = read_placement(traffic, topology, seed, ranks);
  if (placement.size() < 2) traffic.at("placement").expected("at least two terminals");
  return placement;
}

void refuse_oversized_job(const Section& root, const Section& traffic, double operations) {
  if (operations > kMaxOperations) {
    traffic.fail(
        "collective",
        fmt::format(
            "this takes {} sends and receives, and the limit is {}; use fewer ranks or another algorithm",
            grouped(static_cast<std::uint64_t>(operations)), grouped(kMaxOperations)));
  }
  refuse_oversized_traffic(root, operations * kBytesPerOperation);
}

/// Reads what every job has, and makes it the scenario's traffic.
void adopt_job(Section& root, Section& traffic, const Topology& topology, JobPlan plan, Scenario& scenario) {
  const ClassReader read_class(root, scenario.fabric.router);
  plan.flit_bytes = flit_bytes_of(root);
  plan.traffic_class = read_class(traffic);
  scenario.traffic.background = read_background(traffic, topology, scenario.fabric.seed, read_class);
  scenario.traffic.packets = plan.census();
  scenario.job = std::make_shared<const JobPlan>(std::move(plan));
}

std::vector<RankId> read_rings(Section& traffic, const Topology& topology, RankId ranks) {
  const ReductionAlgorithm algorithm =
      traffic.choice("algorithm", kReductionAlgorithms, ReductionAlgorithm::ring);
  if (algorithm == ReductionAlgorithm::ring) return {ranks};
  if (algorithm == ReductionAlgorithm::halving_doubling) {
    if (!std::has_single_bit(ranks))
      traffic.fail(
          "algorithm",
          fmt::format("halving_doubling needs a power of two ranks, and there are {}; use ring, or ranks: {}",
                      ranks, std::bit_floor(ranks)));
    std::vector<RankId> pairs(lowest_bit(ranks), 2);
    return pairs;
  }
  const auto* const grid = dynamic_cast<const Grid*>(&topology);
  if (grid == nullptr) traffic.fail("algorithm", "by_dimension needs a hypercube, HyperX, mesh or torus");
  if (ranks != topology.terminals())
    traffic.fail("algorithm",
                 fmt::format("by_dimension needs a rank on each of the {} terminals, and there are {}",
                             topology.terminals(), ranks));
  std::vector<RankId> rings{grid->terminals_per_router()};
  for (const Grid::Dimension& dimension : grid->dimensions()) rings.push_back(dimension.size);
  return rings;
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

Keys job_keys() { return {"ranks", "placement", "background"}; }

void read_goal_job(Section& root, Section& traffic, const Topology& topology, Scenario& scenario) {
  JobPlan plan;
  read_hashed_file(
      traffic, "job", "the path of a GOAL file", scenario, [&](const std::filesystem::path& path) {
        ByteReader bytes(path);
        plan.job =
            read_goal(bytes, {topology.terminals(), spare_memory(), root.units().scale().clock_picoseconds},
                      scenario.warnings);
        return bytes.hash();
      });
  plan.packet_bytes = read_packet_size(traffic, flit_bytes_of(root));
  plan.placement = read_placement(traffic, topology, scenario.fabric.seed, plan.job.ranks());
  adopt_job(root, traffic, topology, std::move(plan), scenario);
}

void read_reduction(bool scatters, bool gathers, Section& root, Section& traffic, const Topology& topology,
                    Scenario& scenario) {
  std::vector<TerminalId> placement = read_ranks(traffic, topology, scenario.fabric.seed);
  Reduction reduction{scatters, gathers,
                      read_rings(traffic, topology, static_cast<RankId>(placement.size()))};
  const std::optional<std::uint64_t> bytes = read_message_size(traffic, flit_bytes_of(root));
  reduction.bytes = bytes ? *bytes : traffic.record("message_bytes", kUsualVectorBytes);
  const std::uint64_t packet_bytes = read_packet_size(traffic, flit_bytes_of(root));
  refuse_oversized_job(root, traffic, reduction.operations());
  JobPlan plan = reduction.plan();
  plan.placement = std::move(placement);
  plan.packet_bytes = packet_bytes;
  adopt_job(root, traffic, topology, std::move(plan), scenario);
}

bool exchanges_between_routers(Section& traffic) {
  return traffic.choice("algorithm", kExchangeAlgorithms, ExchangeAlgorithm::scheduled) <=
         ExchangeAlgorithm::unscheduled;
}

void read_exchange(Section& root, Section& traffic, const Topology& topology, Scenario& scenario) {
  const ExchangeAlgorithm algorithm =
      traffic.choice("algorithm", kExchangeAlgorithms, ExchangeAlgorithm::scheduled);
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

  const unsigned flit_bytes = flit_bytes_of(root);
  std::optional<std::uint64_t> bytes = read_message_size(traffic, flit_bytes);
  if (!bytes && !gives_packet_size(traffic))
    bytes = flit_bytes * traffic.record("message_flits", kUsualFlits);
  const bool whole = traffic.resolved().value<std::uint64_t>("message_flits", kMaxFlits + 1) <= kMaxFlits;
  const std::uint64_t packet_bytes =
      read_packet_size(traffic, flit_bytes, whole ? *bytes : kUsualPacketBytes);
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
