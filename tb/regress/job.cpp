#include "flitwave/tb/regress/job.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/yaml/document.hpp"
#include "flitwave/tb/sim/outcome.hpp"
#include "flitwave/tb/sim/step_run.hpp"
#include "flitwave/tb/sim/summary.hpp"
#include "flitwave/tb/twin/runner.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

/// Writes the fingerprint into the scenario's file. Returns a note for the user if that changed the file.
std::string record_fingerprint(const fs::path& file, const std::string& text,
                               const std::string& fingerprint) {
  const std::string edited = with_fingerprint(text, file.string(), fingerprint);
  if (edited == text) return "";
  if (!fs::is_regular_file(file) || read_scenario_text(file) != text)
    throw InputError(fmt::format("cannot update {}: it no longer holds the text that ran", file.string()));
  write_file(file, edited);
  return fmt::format("recorded fingerprint {}", fingerprint);
}

/// The path of a failure's waveform mirrors the scenario's, so that no two collide. Makes its folder.
fs::path waves_path(const RegressJob& job) {
  fs::path path = job.failures;
  for (const fs::path& part : job.file.lexically_normal().relative_path()) path /= part == ".." ? "__" : part;
  std::error_code reported_by_the_write;
  fs::create_directories(path.parent_path(), reported_by_the_write);
  return path += ".vcd";
}

bool is_expected(const Json& results, std::string_view key) {
  return std::ranges::any_of(results["expectations"], [&](const Json& each) { return each["key"] == key; });
}

/// Whether `expect:` names this count of packets, either in total or for every flow that has any.
bool is_expected_loss(const Json& results, const std::string& count) {
  if (is_expected(results, "packets." + count)) return true;
  if (!results.contains("flows")) return false;
  const auto flows = results["flows"].items();
  return std::all_of(flows.begin(), flows.end(), [&](const auto& flow) {
    return flow.value()["packets"][count] == 0 ||
           is_expected(results, fmt::format("flows.{}.packets.{}", canonical_name(flow.key()), count));
  });
}

/// A line for each saturation, unsettled run or loss that `expect:` does not mention. To `run` these are
/// results, but a regression must not pass them in silence.
std::string surprises(const Json& results) {
  std::string text;
  const std::string status = results["status"];
  if ((status == "saturated" || status == "unsettled") && !is_expected(results, "status")) {
    text += fmt::format("The run is {}: {}. If that is intended, expect status: {}\n", status,
                        results["reason"].get<std::string>(), status);
  }
  const Json& packets = results["packets"];
  for (const std::string count : {"lost", "unroutable"}) {
    const std::uint64_t dropped = packets.value(count, std::uint64_t{0});
    if (dropped == 0 || is_expected_loss(results, count)) continue;
    text += fmt::format("{} of {} were {}. If that is intended, expect packets.{}\n", grouped(dropped),
                        counted(packets["created"], "packet"), count, count);
  }
  return text;
}

Verdict verdict_on(const RegressJob& job, const std::string& text, const Scenario& scenario,
                   const Json& results) {
  const ExitCode code = exit_code_of(results);
  if (code == kExitInterrupted) return {Outcome::stopped};
  const std::string unexpected = surprises(results);
  Verdict verdict{Outcome::unmet, std::string(trim(failure_text(results) + unexpected)), scenario.warnings};
  const Json scalars = scalar_results(results);
  for (const auto& [key, value] : scalars.items()) {
    if (!value.is_null()) verdict.metrics.emplace_back(key, json_word(value));
  }
  if (code == kExitHardwareFailed) verdict.outcome = Outcome::hardware;
  if (code == kExitOk && unexpected.empty()) {
    verdict.outcome = Outcome::passed;
    verdict.message = job.update ? record_fingerprint(job.file, text, results["fingerprint"]) : "";
  }
  return verdict;
}

Verdict judge_text(const RegressJob& job, const std::string& text) {
  Scenario scenario;
  try {
    scenario = parse_scenario(text, job.file, {}, kOwnModel);
  } catch (const InputError&) {
    if (!job.is_base) throw;
    return {Outcome::base, "incomplete alone; checked through the scenarios that extend it"};
  }
  if (job.update)
    std::erase_if(scenario.expectations, [](const Expectation& each) { return each.key == "fingerprint"; });
  const Runner runner(scenario, job.twin);
  if (scenario.model == Model::steps) return verdict_on(job, text, scenario, judged_steps(scenario));
  Simulation& simulation = Simulation::elaborate(scenario);
  const Results raw = runner.run(simulation);
  Verdict verdict = verdict_on(job, text, scenario, judged_results(scenario, raw));
  if (verdict.outcome != Outcome::hardware) return verdict;
  verdict.message.append("\n").append(trim(runner.write_failure_waves(waves_path(job), simulation, raw)));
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
  } catch (const Interrupted&) {
    verdict = {Outcome::stopped};
  } catch (const InputError& error) {
    verdict = {Outcome::invalid, error.what()};
  }
  const std::string options = !twin ? "" : twin->empty() ? " --twin" : " --twin " + shell_word(*twin);
  return json_line(Json::array({verdict.outcome, verdict.message, verdict.warnings,
                                name_of(kModelCommands, model), verdict.metrics, options}));
}

Verdict verdict_of(const JobResult& result) {
  if (result.end == JobResult::End::died) return {Outcome::crashed, result.text};
  if (result.end == JobResult::End::out_of_memory) return {Outcome::invalid, result.text};
  Verdict verdict;
  if (result.end == JobResult::End::returned) {
    const Json fields = Json::parse(result.text);
    verdict = {fields[0].get<Outcome>(), fields[1], fields[2], fields[3], fields[4], fields[5]};
  }
  if (verdict.outcome != Outcome::stopped) return verdict;
  return stop_requested() ? Verdict{Outcome::stopped, "interrupted"}
                          : Verdict{Outcome::crashed, "stopped by a signal sent to it alone"};
}

}  // namespace flitwave
