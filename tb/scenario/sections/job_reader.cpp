#include "flitwave/tb/scenario/sections/job_reader.hpp"

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/job/goal_reader.hpp"

namespace flitwave {
namespace {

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

}  // namespace

Keys job_keys() { return {"ranks", "placement", "background"}; }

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

std::uint64_t read_packet_size(Section& traffic, unsigned flit_bytes, std::uint64_t usual) {
  if (!gives_packet_size(traffic))
    return flit_bytes * traffic.record("packet_flits", (usual + flit_bytes - 1) / flit_bytes);
  const std::uint64_t flits = read_packet_length(traffic);
  return traffic.resolved().value("packet_bytes", flits * flit_bytes);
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

void adopt_job(Section& root, Section& traffic, const Topology& topology, JobPlan plan, Scenario& scenario) {
  const ClassReader read_class(root, scenario.fabric.router);
  plan.flit_bytes = flit_bytes_of(root);
  scenario.traffic.background = read_background(traffic, topology, scenario.fabric.seed, read_class);
  scenario.traffic.packets = plan.census();
  scenario.job = std::make_shared<const JobPlan>(std::move(plan));
}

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

}  // namespace flitwave
