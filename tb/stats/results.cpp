#include "flitwave/tb/stats/results.hpp"

namespace flitwave {

Results blank_results(const Traffic& traffic) {
  Results results;
  if (traffic.has_replies()) results.all.round_trip.emplace();
  for (const Flow& flow : traffic.drawn_flows()) {
    if (flow.name.empty()) continue;
    results.flows.push_back({.name = flow.name});
    if (flow.reply) results.flows.back().round_trip.emplace();
  }
  if (!traffic.background.empty()) results.flows.push_back({.name = kJobFlow});
  for (const std::string& name : traffic.drawn_flows().empty() ? traffic.classes : std::vector<std::string>())
    results.flows.push_back({.name = name});
  return results;
}

}  // namespace flitwave
