#include <fmt/format.h>

#include "flitwave/tb/cli/progress.hpp"
#include "flitwave/tb/cli/scenario_io.hpp"
#include "flitwave/tb/explain/explanation.hpp"
#include "flitwave/tb/explain/journey_recorder.hpp"
#include "flitwave/tb/explain/stuck_packets.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/sim/outcome.hpp"
#include "flitwave/tb/waves/replay.hpp"

namespace flitwave {
namespace {

/// What --packet asks for. Without an id or `oldest`, it is the slowest packet.
struct PacketChoice {
  std::optional<PacketId> id;
  bool oldest = false;
  std::optional<std::size_t> flow;  // its place among the results' flows
};

std::size_t flow_named(std::string_view typed, const Traffic& traffic) {
  const Results blank = blank_results(traffic);
  std::vector<std::string_view> names;
  for (const TrafficStats& flow : blank.flows) {
    if (canonical_name(flow.name) == canonical_name(typed)) return names.size();
    names.emplace_back(flow.name);
  }
  throw InputError(
      fmt::format("--packet: there is no flow {}; {}", excerpt(typed),
                  names.empty() ? "this traffic has no flows, so use slowest alone" : suggest(typed, names)));
}

PacketChoice packet_choice(std::string_view text, const Traffic& traffic) {
  constexpr std::string_view kOfFlow = "slowest:";
  const std::string word = canonical_name(text);
  if (word == "slowest" || word == "oldest") return {.oldest = word == "oldest"};
  if (word.starts_with(kOfFlow)) return {.flow = flow_named(text.substr(kOfFlow.size()), traffic)};
  if (const std::int64_t id = parse_integer(text).value_or(-1); id >= 0) return {.id = id};
  throw InputError(fmt::format("--packet: expected a packet's id, slowest, slowest:FLOW or oldest, found {}",
                               excerpt(text)));
}

/// What a whole run tells of the packet that was asked for.
struct FoundPacket {
  Results ending;
  std::optional<PacketId> id;
  std::string remark;  // to follow the explanation or, with no id, why there is none
};

FoundPacket find_slowest(Simulation& simulation, std::optional<std::size_t> flow) {
  Progress progress;
  FoundPacket found{simulation.run(std::array<Watcher*, 1>{&progress})};
  const TrafficStats& stats = flow ? found.ending.flows[*flow] : found.ending.all;
  found.id = stats.slowest;
  if (!found.id)
    found.remark = fmt::format("no measured packet{} was delivered", flow ? " of flow " + stats.name : "");
  return found;
}

FoundPacket find_oldest(Simulation& simulation) {
  Progress progress;
  StuckPackets packets(simulation.fabric());
  Results ending = simulation.run(std::array<Watcher*, 2>{&progress, &packets});
  const std::optional<StuckPackets::Stuck> stuck = packets.longest();
  if (!stuck || ending.status == Status::ok) return {std::move(ending), {}, "no packet was left stuck"};
  return {
      std::move(ending), stuck->id,
      fmt::format(
          "\nIt has not advanced since cycle {}, and no packet in the fabric has been stuck for longer.\n",
          stuck->since)};
}

ExitCode nothing_to_explain(const Results& results, const std::string& what) {
  if (stop_requested()) return kExitInterrupted;
  const std::string cause =
      fmt::format("--packet: {} in this run of {}, which ended as {}; 'run --packets' lists the packets",
                  what, counted(results.cycles, "cycle"), name_of(kStatuses, results.status));
  if (!results.hardware_failed()) throw InputError(cause);
  tell_user(fmt::format("flitwave: {}\n", cause));
  return kExitHardwareFailed;
}

/// Says why a packet never entered the fabric.
class Absence final : public Watcher {
 public:
  explicit Absence(PacketId id) : id_(id), cause_(fmt::format("no packet {} entered the fabric", id)) {}
  const std::string& cause() const { return cause_; }

 private:
  void packet_dropped(const Message& message, Cycle /*now*/) override {
    if (message.id != id_) return;
    cause_ = fmt::format("packet {} was unroutable, with no path from terminal {} to {},", id_,
                         message.source, message.destination);
  }

  PacketId id_;
  std::string cause_;
};

}  // namespace

ExitCode explain_command(const ExplainOptions& options) {
  const Scenario scenario = load_with_warnings(options);
  const PacketChoice choice = packet_choice(options.packet, scenario.traffic);
  handle_signals();
  Outputs outputs(options, scenario);
  std::optional<WaveDump> dump;
  if (options.waves) dump.emplace(*options.waves, outputs.opener(), scenario.scale.clock_picoseconds);

  Simulation& simulation = Simulation::elaborate(scenario);
  // `ending` is of the whole run; a run that stops at the packet's delivery leaves it as it is.
  auto [ending, packet, remark] = choice.id       ? FoundPacket{.id = choice.id}
                                  : choice.oldest ? find_oldest(simulation)
                                                  : find_slowest(simulation, choice.flow);
  if (!packet || stop_requested()) return nothing_to_explain(ending, remark);
  std::optional<Progress> progress;
  Absence absence(*packet);
  const RecordedRun run = record_journey(simulation, *packet, {&progress.emplace(), &absence});
  progress.reset();
  if (!run.journey) return nothing_to_explain(run.results, absence.cause());
  if (!run.journey->delivered) ending = run.results;

  const Json explanation = explanation_json(*run.journey, scenario);
  std::string text = explanation_text(explanation) + remark;
  if (ending.hardware_failed())
    text +=
        fmt::format("\nThe run ends as {}; 'flitwave run' tells more.\n", name_of(kStatuses, ending.status));
  if (dump) text.append("\n").append(replay_into(*dump, simulation, plan_for_journey(*run.journey)));
  outputs.finish(explanation, text);
  return ending.hardware_failed() && exit_code_of(judged_results(scenario, ending)) == kExitHardwareFailed
             ? kExitHardwareFailed
             : kExitOk;
}

}  // namespace flitwave
