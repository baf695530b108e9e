#include <algorithm>

#include "flitwave/tb/explain/explanation.hpp"
#include "flitwave/tb/stats/results_json.hpp"

namespace flitwave {
namespace {

/// The head's cycle and the tail's, among those of a packet's flits; null if it has not come yet.
Json first_of(const std::vector<Cycle>& cycles) { return cycles.empty() ? Json() : Json(cycles.front()); }
Json last_of(const std::vector<Cycle>& cycles, const Message& message) {
  return cycles.size() < message.flits ? Json() : Json(cycles.back());
}

/// The recorder takes the cycles that a source spends dropping unroutable packets for an initial delay. In a
/// scenario with no initial delay, they are charged to the source queue instead.
std::vector<Charge> charges_of(const Journey& journey, const Scenario& scenario) {
  std::vector<Charge> charges = account_for(journey, scenario.fabric);
  if (std::ranges::any_of(scenario.traffic.flows, [](const Flow& flow) { return flow.initial_delay > 0; }))
    return charges;
  for (Charge& charge : charges) {
    if (charge.cause == Cause::initial_delay) charge.cause = Cause::source_queue;
  }
  return charges;
}

Json losses_json(const std::vector<Charge>& charges, std::size_t stay) {
  Json losses = Json::array();
  for (const Charge& charge : charges) {
    if (charge.stay != stay || !is_loss(charge.cause)) continue;
    losses.push_back({{"cause", name_of(kCauses, charge.cause)},
                      {"cycles", charge.cycles},
                      {"packet", or_null(charge.blocker)}});
  }
  return losses;
}

Json candidate_json(const Candidate& candidate) {
  return {{"port", candidate.route.hop.port},
          {"next", candidate.route.hop.next},
          {"intermediate", candidate.intermediate == kNoRouter ? Json() : Json(candidate.intermediate)},
          {"detour", candidate.detour()},
          {"congestion", candidate.congestion},
          {"hops", candidate.path.hops},
          {"delay", candidate.path.propagation},
          {"weight", candidate.weight},
          {"chosen", candidate.chosen}};
}

Json stay_json(const Stay& stay, const Message& message, Json losses) {
  return {{"arrival", first_of(stay.arrivals)},
          {"departure", first_of(stay.departures)},
          {"tail_arrival", last_of(stay.arrivals, message)},
          {"tail_departure", last_of(stay.departures, message)},
          {"lost", std::move(losses)}};
}

Json hop_json(const Stay& stay, const Message& message, Json losses) {
  Json hop{{"router", stay.input.router},
           {"port", stay.input.port},
           {"vc", stay.vc},
           {"output", or_null(stay.output)},
           {"output_vc", or_null(stay.output_vc)},
           {"intermediate", or_null(stay.intermediate)}};
  hop.update(stay_json(stay, message, std::move(losses)));
  for (const Candidate& candidate : stay.candidates) hop["candidates"].push_back(candidate_json(candidate));
  return hop;
}

}  // namespace

Json explanation_json(const Journey& journey, const Scenario& scenario) {
  const Message& message = journey.message;
  const std::vector<Charge> charges = charges_of(journey, scenario);
  std::array<Cycle, kCauses.size()> totals{};
  for (const Charge& charge : charges) totals[static_cast<std::size_t>(charge.cause)] += charge.cycles;

  Json json = result_header(scenario.resolved);
  json.update(Json{{"packet", message.id},
                   {"from", message.source},
                   {"to", message.destination},
                   {"flits", message.flits},
                   {"at", message.created},
                   {"injected", journey.stays.front().departures.front()},
                   {"delivered", journey.delivered ? Json(journey.until) : Json()},
                   {"latency", journey.delivered ? Json(journey.until - message.created) : Json()}});
  if (const Results blank = blank_results(scenario.traffic); !blank.flows.empty())
    json["flow"] = blank.flows[flow_of(message)].name;
  const RouterParams& router = scenario.fabric.router;
  if (!router.classes.empty()) json["class"] = router.classes[journey.set / router.vc_sets].name;
  if (scenario.scale.real) json["latency_ns"] = scaled(json["latency"], scenario.scale.clock_ns());
  if (journey.lost) json["lost"] = journey.until;
  if (journey.followed) json["followed_flit"] = *journey.followed;
  for (const auto& [name, cause] : kCauses)
    json["breakdown"][std::string(name)] = totals[static_cast<std::size_t>(cause)];
  json["lost_at_source"] = losses_json(charges, 0);
  json["hops"] = Json::array();
  for (std::size_t stay = 1; stay < journey.stays.size(); ++stay) {
    const Stay& each = journey.stays[stay];
    if (each.at_output) {
      json["hops"].back()["output_queue"] = stay_json(each, message, losses_json(charges, stay));
    } else {
      json["hops"].push_back(hop_json(each, message, losses_json(charges, stay)));
    }
  }
  return json;
}

}  // namespace flitwave
