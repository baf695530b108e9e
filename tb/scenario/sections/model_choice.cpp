// Which model a scenario is written for, and so which results its expectations are about.
#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/scenario/sections/readers.hpp"
#include "flitwave/tb/scenario/yaml/document.hpp"
#include "flitwave/tb/stats/results_json.hpp"

namespace flitwave {
namespace {

bool expects_any_of(const Section& root, const Json& results) {
  const std::optional<Value> expect = root.peek("expect");
  return expect && std::ranges::any_of(expect->node().entries, [&](const Entry& entry) {
           return results.contains(entry.key.substr(0, entry.key.find('.')));
         });
}

bool expects_steps(const Section& root) { return expects_any_of(root, step_figures({}, 0)); }

/// Results with every key that the model can give.
Json blank_results_of(Model model, const Section& root, const Scenario& scenario) {
  if (model == Model::steps) return step_results_json({}, 0, root.resolved());
  Results blank = blank_results(scenario.traffic);
  blank.deadlock = Deadlock{.cycle = {Waiter{}}};  // so that the keys of a failed run can be expected too
  blank.hardware.deflects = scenario.fabric.router.traits().deflects;
  blank.failed_check = FailedCheck{};
  if (scenario.collective) blank.collective = scenario.collective(scenario.fabric)->figures();
  return results_json(blank, root.resolved());
}

/// A command that asks for the step model applies the expectations unless they are plainly the hardware's.
Model model_expected(const Section& root, const Scenario& scenario, std::optional<Model> asked) {
  if (asked != Model::steps || expects_steps(root)) return own_model(root);
  Json hardware_only = blank_results_of(Model::hardware, root, scenario);
  const Json steps = blank_results_of(Model::steps, root, scenario);
  for (const auto& item : steps.items()) {
    if (item.key() != "fingerprint" || own_model(root) == Model::steps) hardware_only.erase(item.key());
  }
  return expects_any_of(root, hardware_only) ? Model::hardware : Model::steps;
}

}  // namespace

Model own_model(const Section& root) {
  const std::optional<Value> steps = root.peek("steps");
  return (steps && !steps->is_word("none")) || expects_steps(root) ? Model::steps : Model::hardware;
}

Model own_model(const std::string& text, const std::filesystem::path& path,
                std::span<const std::string> settings) {
  return own_model(Section({assemble_document(text, path, settings).root, ""}, keys_of("")));
}

void read_expect(Section& root, std::optional<Model> asked, Scenario& scenario) {
  const std::optional<Value> expect = root.take("expect");
  if (!expect || expect->is_word("none")) return;
  const Model model = model_expected(root, scenario, asked);
  std::vector<Expectation> expectations = read_expectations(*expect, blank_results_of(model, root, scenario));
  if (model != scenario.model) {
    scenario.warnings.push_back(
        fmt::format("expect: is about the results of 'flitwave {}', so it is not applied",
                    name_of(kModelCommands, model)));
    return;
  }
  scenario.expectations = std::move(expectations);
  Json resolved = Json::object();
  for (const Expectation& expectation : scenario.expectations) resolved[expectation.key] = expectation.wanted;
  root.record("expect", resolved);
}

}  // namespace flitwave
