#include <fmt/format.h>

#include "flitwave/tb/cli/progress.hpp"
#include "flitwave/tb/cli/scenario_io.hpp"
#include "flitwave/tb/explain/explanation.hpp"
#include "flitwave/tb/explain/journey_recorder.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/sim/outcome.hpp"
#include "flitwave/tb/waves/replay.hpp"

namespace flitwave {
namespace {

/// The id that --packet gives, or none for `slowest`.
std::optional<PacketId> packet_named(const std::string& text) {
  if (canonical_name(text) == "slowest") return std::nullopt;
  const std::int64_t id = parse_integer(text).value_or(-1);
  if (id < 0)
    throw InputError(fmt::format("--packet: expected a packet's id or 'slowest', found {}", excerpt(text)));
  return static_cast<PacketId>(id);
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
  std::optional<PacketId> packet = packet_named(options.packet);
  const Scenario scenario = load_with_warnings(options);
  handle_signals();
  Outputs outputs(options, scenario);
  std::optional<WaveDump> dump;
  if (options.waves) dump.emplace(*options.waves, outputs.opener(), scenario.scale.clock_picoseconds);

  Simulation& simulation = Simulation::elaborate(scenario);
  std::optional<Progress> progress(std::in_place);
  Results ending;  // of the whole run; a run that stops at the packet's delivery leaves it as it is
  if (!packet) {
    ending = simulation.run(std::array<Watcher*, 1>{&*progress});
    if (!ending.all.slowest || stop_requested())
      return nothing_to_explain(ending, "no measured packet was delivered");
    packet = ending.all.slowest;
  }
  Absence absence(*packet);
  const RecordedRun run = record_journey(simulation, *packet, {&progress.emplace(), &absence});
  progress.reset();
  if (!run.journey) return nothing_to_explain(run.results, absence.cause());
  if (!run.journey->delivered) ending = run.results;

  const Json explanation = explanation_json(*run.journey, scenario);
  std::string text = explanation_text(explanation);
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
