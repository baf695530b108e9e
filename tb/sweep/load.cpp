#include "flitwave/tb/sweep/load.hpp"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace flitwave {

double load_per_sender(const Scenario& scenario) {
  std::set<TerminalId> senders;
  double flits = 0;
  for (const Flow& flow : scenario.traffic.flows) {
    flow.for_each_source(scenario.topology().terminals(), [&](TerminalId source) {
      if (flow.load > 0) senders.insert(source);
      flits += flow.load;
    });
  }
  return senders.empty() ? 0 : flits / static_cast<double>(senders.size());
}

double demanded_throughput(const Scenario& scenario) {
  const TerminalId terminals = scenario.topology().terminals();
  double flits = 0;
  for (const Flow& flow : scenario.traffic.flows) {
    const double replies = flow.reply ? flow.reply->flits / flow.lengths.mean() : 0;
    flits += flow.load * (1 + replies) *
             static_cast<double>(flow.sources.empty() ? terminals : flow.sources.size());
  }
  return flits / terminals;
}

std::string at_unit_load(const std::string& scenario, double load) {
  return at_load(scenario, Json::parse(scenario)["traffic"].contains("flows") ? 1 / load : 1);
}

std::string at_load(const std::string& unit_scenario, double load) {
  Json json = Json::parse(unit_scenario);
  Json& traffic = json["traffic"];
  if (!traffic.contains("flows")) {
    traffic["load"] = load;
    return json_line(json);
  }
  for (Json& flow : traffic["flows"])  // nine digits drop the noise of the arithmetic, so that 0.3 stays 0.3
    flow["load"] = std::stod(fmt::format("{:.9g}", flow["load"].get<double>() * load));
  return json_line(json);
}

}  // namespace flitwave
