#include "flitwave/tb/sweep/costs.hpp"

#include <set>

#include <fmt/format.h>

#include "flitwave/tb/cost/cost.hpp"
#include "flitwave/tb/cost/gate_simulator.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/process_pool.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/sim/outcome.hpp"
#include "flitwave/tb/sweep/point_inputs.hpp"

namespace flitwave {
namespace {

/// What `work` returns for each scenario, in processes of their own. A stop leaves some out.
std::map<std::string, std::string> for_scenarios(const std::vector<std::string>& scenarios,
                                                 const PointStore& store, unsigned workers,
                                                 const std::function<std::string(const Scenario&)>& work) {
  std::map<std::string, std::string> results;
  std::optional<std::string> failure;
  const auto run = [&](std::size_t index) {
    return failure ? "" : work(read_point(whole_scenario(scenarios[index], store.sweep_folder())));
  };
  const auto ended = [&](std::size_t index, const JobResult& result) {
    if (result.end == JobResult::End::returned) {
      results[scenarios[index]] = result.text;
    } else if (!failure && !stop_requested()) {
      failure = result.text;
    }
  };
  run_in_processes({scenarios.size(), run, ended}, workers);
  if (failure) throw InputError("--cost: " + *failure);
  return results;
}

}  // namespace

void synthesize_routers(const std::vector<std::string>& scenarios, const PointStore& store,
                        const Liberty& liberty, unsigned workers) {
  std::set<std::string> seen;
  std::vector<std::string> distinct;
  const auto parameters_of = [](const Scenario& scenario) { return RtlDesign(scenario).router_parameters(); };
  for (const auto& [scenario, parameters] : for_scenarios(scenarios, store, workers, parameters_of)) {
    if (seen.insert(parameters).second) distinct.push_back(scenario);
  }
  require_synthesis_tools();
  tell_user(fmt::format("Routers: {} to cost\n", distinct.size()));
  for_scenarios(distinct, store, workers, [&](const Scenario& scenario) {
    const GateSimulator readable(Netlist(synthesize(RtlDesign(scenario), liberty), liberty));
    return "";
  });
}

std::map<std::string, Json> point_costs(const std::vector<Task>& points, const PointStore& store,
                                        const Liberty& liberty, unsigned workers) {
  std::set<std::string> scenarios;
  for (const Task& task : points) {
    if (store.find_reusable(task.point)) scenarios.insert(task.point.scenario);
  }
  const auto columns_of = [&](const Scenario& scenario) {
    Json cost = router_cost(scenario, liberty);
    for (const char* key : {"status", "left_out"}) cost.erase(key);
    cost["link_gbps"] = 8 * scenario.fabric.router.flit_bytes / cost["period_ns"].get<double>();
    return json_line(scalar_results({{"cost", cost}}));
  };
  tell_user(fmt::format("Energies: {} to measure\n", scenarios.size()));
  std::map<std::string, Json> costs;
  for (const auto& [scenario, columns] :
       for_scenarios({scenarios.begin(), scenarios.end()}, store, workers, columns_of))
    costs[scenario] = Json::parse(columns);
  return costs;
}

}  // namespace flitwave
