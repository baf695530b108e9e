#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "flitwave/models/schedule/all_to_all.hpp"
#include "flitwave/tb/cli/scenario_io.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/stats/results_json.hpp"

namespace flitwave {
namespace {

std::string_view verdict_text(std::optional<bool> holds) {
  return !holds ? "unknown" : *holds ? "yes" : "no";
}

Json timed_paths_json(const AllToAll& schedule) {
  Json paths = Json::array();
  for (RouterId from = 0; from < schedule.graph().routers(); ++from) {
    for (RouterId to = 0; to < schedule.graph().routers(); ++to) {
      if (from == to) continue;
      std::vector<RouterId> routers;
      std::vector<Port> ports;
      std::vector<unsigned> times;
      for (const Transfer& transfer : schedule.path(from, to)) {
        routers.push_back(transfer.from.router);
        ports.push_back(transfer.from.port);
        times.push_back(transfer.time);
      }
      routers.push_back(to);
      paths.push_back({{"routers", routers}, {"ports", ports}, {"times", times}});
    }
  }
  return paths;
}

void add_schedule_json(const AllToAll& schedule, const Symmetry& symmetry, Json& json) {
  const SchedulePlan& plan = schedule.plan();
  json.update({{"routers", schedule.graph().routers()},
               {"degree", schedule.degree()},
               {"distance_sum", schedule.graph().distance_sum()},
               {"lower_bound", schedule.lower_bound()},
               {"makespan", schedule.makespan()},
               {"factorization", plan.source},
               {"vertex_transitive", or_null(symmetry.vertex_transitive.holds)},
               {"vertex_transitive_reason", symmetry.vertex_transitive.reason},
               {"tree_like", or_null(symmetry.tree_like)},
               {"neighbourhood_preserving", or_null(symmetry.neighbourhood_preserving)},
               {"factors", plan.factors},
               {"words", Json::array()}});
  if (plan.factors.empty()) {
    json["paths"] = timed_paths_json(schedule);
    return;
  }
  for (const Word& word : plan.words)
    json["words"].push_back({{"factors", word.letters}, {"times", word.times}});
}

std::string factors_and_words_text(const SchedulePlan& plan) {
  constexpr std::size_t kMostListed = 32;
  if (plan.factors.empty()) return "\nEach pair has its own timed path, which --json lists.\n";
  if (plan.words.size() >= kMostListed) return "\n--json lists the factors and words.\n";
  std::string text = "\nFactors, as each router's successor\n";
  for (std::size_t factor = 0; factor < plan.factors.size(); ++factor)
    text += fmt::format("  {:>2}: {}\n", factor, fmt::join(plan.factors[factor], " "));
  text += "\nWords, as factor@time\n";
  for (std::size_t word = 0; word < plan.words.size(); ++word) {
    const auto& [letters, times] = plan.words[word];
    text += fmt::format("  {:>2}:", word);
    for (std::size_t at = 0; at < letters.size(); ++at) text += fmt::format(" {}@{}", letters[at], times[at]);
    text += '\n';
  }
  return text;
}

std::string schedule_text(const Topology& topology, const AllToAll& schedule, const Symmetry& symmetry) {
  std::string text = fmt::format("All-to-all schedule: {}\n", topology.description());
  const auto row = [&](std::string_view name, std::string_view value) {
    text += fmt::format("  {:<26}{}\n", name, value);
  };
  row("Routers", fmt::format("{}, of degree {}", grouped(topology.routers()), schedule.degree()));
  row("Makespan", counted(schedule.makespan(), "step") + ", verified free of conflicts");
  row("Lower bound", counted(schedule.lower_bound(), "step"));
  row("Spanning factorization", schedule.plan().source);
  row("Vertex transitive", fmt::format("{}: {}", verdict_text(symmetry.vertex_transitive.holds),
                                       symmetry.vertex_transitive.reason));
  if (!schedule.plan().factors.empty()) {
    row("Tree-like", verdict_text(symmetry.tree_like));
    row("Neighbourhood preserving", verdict_text(symmetry.neighbourhood_preserving));
  }
  return text + factors_and_words_text(schedule.plan());
}

}  // namespace

ExitCode schedule_command(const ScenarioOptions& options) {
  const Scenario scenario = load_with_warnings(options);
  Outputs::check_paths(options, scenario);

  const std::shared_ptr<const AllToAll> schedule = scenario.plan_schedule();
  const Symmetry symmetry = schedule->symmetry();
  Json json = result_header(scenario.resolved);
  if (options.json) add_schedule_json(*schedule, symmetry, json);
  handle_signals();
  Outputs(options, scenario).finish(json, schedule_text(scenario.topology(), *schedule, symmetry));
  return kExitOk;
}

}  // namespace flitwave
