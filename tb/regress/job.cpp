#include "flitwave/tb/regress/job.hpp"

#include <fmt/core.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/regress/fingerprint_edit.hpp"
#include "flitwave/tb/scenario/document.hpp"
#include "flitwave/tb/sim/outcome.hpp"
#include "flitwave/tb/sim/simulation.hpp"
#include "flitwave/tb/sim/step_run.hpp"
#include "flitwave/tb/sim/summary.hpp"
#include "flitwave/tb/waves/replay.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

/// Returns a note of what changed, if anything did.
std::string record(const fs::path& file, const std::string& text, const std::string& fingerprint) {
  const std::string edited = with_fingerprint(text, file.string(), fingerprint);
  if (edited == text) return "";
  if (!fs::is_regular_file(file) || read_scenario_text(file) != text)
    throw InputError(fmt::format("cannot update {}: it no longer holds the text that ran", file.string()));
  write_file(file, edited);
  return fmt::format("recorded fingerprint {}", fingerprint);
}

/// Mirrors the scenario's own path, so that no two collide. Makes its folder.
fs::path waves_path(const RegressJob& job) {
  fs::path path = job.failures;
  for (const fs::path& part : job.file.lexically_normal().relative_path()) path /= part == ".." ? "__" : part;
  std::error_code reported_by_the_write;
  fs::create_directories(path.parent_path(), reported_by_the_write);
  return path += ".vcd";
}

Verdict verdict_on(const RegressJob& job, const std::string& text, const Json& results) {
  const std::string failures(trim(failure_text(results)));
  switch (exit_code_of(results)) {
    case kExitOk:
      return {Outcome::passed, job.update ? record(job.file, text, results["fingerprint"]) : ""};
    case kExitInterrupted:
      return {Outcome::stopped};
    case kExitHardwareFailed:
      return {Outcome::hardware, failures};
    default:
      return {Outcome::unmet, failures};
  }
}

Verdict simulate(const RegressJob& job, const std::string& text, const Scenario& scenario) {
  if (scenario.model == Model::steps) return verdict_on(job, text, judged_steps(scenario));
  Simulation& simulation = Simulation::elaborate(scenario);
  const Results raw = simulation.run();
  Verdict verdict = verdict_on(job, text, judged_results(scenario, raw));
  if (verdict.outcome == Outcome::hardware)
    verdict.message.append("\n").append(
        trim(write_failure_waves(waves_path(job), scenario, simulation, raw)));
  return verdict;
}

bool runs_alone(const std::string& text, const fs::path& file) {
  try {
    parse_scenario(text, file, {}, kOwnModel);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

Verdict judge_text(const RegressJob& job, const std::string& text) {
  if (job.is_base && !runs_alone(text, job.file))
    return {Outcome::base, "incomplete alone; checked through the scenarios that extend it"};
  Scenario scenario = parse_scenario(text, job.file, {}, kOwnModel);
  if (job.update)
    std::erase_if(scenario.expectations, [](const Expectation& each) { return each.key == "fingerprint"; });
  Verdict verdict = simulate(job, text, scenario);
  verdict.warnings = scenario.warnings;
  return verdict;
}

}  // namespace

std::string RegressJob::run() const {
  Verdict verdict;
  Model model = Model::hardware;
  try {
    const std::string text = read_scenario_text(file);
    model = own_model(text, file, {});
    verdict = judge_text(*this, text);
  } catch (const InputError& error) {
    verdict = {Outcome::invalid, error.what()};
  }
  return json_line(
      Json::array({verdict.outcome, verdict.message, verdict.warnings, name_of(kModelCommands, model)}));
}

Verdict verdict_of(const JobResult& result) {
  if (result.end == JobResult::End::died) return {Outcome::crashed, result.text};
  if (result.end == JobResult::End::out_of_memory) return {Outcome::invalid, result.text};
  Verdict verdict;
  if (result.end == JobResult::End::returned) {
    const Json fields = Json::parse(result.text);
    verdict = {fields[0].get<Outcome>(), fields[1], fields[2], fields[3]};
  }
  if (verdict.outcome != Outcome::stopped) return verdict;
  return stop_requested() ? Verdict{Outcome::stopped, "interrupted"}
                          : Verdict{Outcome::crashed, "stopped by a signal sent to it alone"};
}

}  // namespace flitwave
