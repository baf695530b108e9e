#include "flitwave/tb/waves/planning.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/explain/journey_recorder.hpp"
#include "flitwave/tb/job/job_plan.hpp"
#include "flitwave/tb/trace/trace.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kSmallFabric = 16;  // routers
constexpr std::size_t kRoutersOfLargeFabric = 4;

void include(WavePlan& plan, RouterId router) {
  if (std::ranges::find(plan.routers, router) == plan.routers.end()) plan.routers.push_back(router);
}

void include_with_neighbours(WavePlan& plan, const Topology& topology, RouterId router) {
  include(plan, router);
  for (Port port = 0; port < topology.ports(router) && plan.routers.size() < kRoutersOfLargeFabric; ++port) {
    if (const Wire wire = topology.output({router, port}); wire.to_router()) include(plan, wire.to.router);
  }
}

void include_directed_paths(WavePlan& plan, const Scenario& scenario) {
  const Topology& topology = scenario.topology();
  for (const DirectedPacket& packet : scenario.traffic.packets) {
    const auto include_if_room = [&](RouterId router) {
      if (plan.routers.size() < kSmallFabric) include(plan, router);
    };
    const RouterId source = topology.injection(packet.from).router;
    include_if_room(source);
    const RouterId destination = topology.ejection(packet.to).router;
    if (topology.reaches(source, destination))
      scenario.fabric.routing->walk(source, destination, include_if_room);
  }
}

/// The traffic must have directed packets.
PacketId first_packet(const Scenario& scenario) {
  if (scenario.trace) return scenario.trace->first_id;
  if (scenario.job)
    return std::ranges::find(scenario.job->job.operations(), Operation::Kind::send, &Operation::kind)->label;
  const std::vector<DirectedPacket>& packets = scenario.traffic.packets;
  return std::ranges::min_element(packets, {}, &DirectedPacket::at) - packets.begin();
}

Cycle last_start(const Scenario& scenario) {
  if (scenario.trace || scenario.job) return kMaxCount;  // their times are not known ahead
  Cycle last = 0;
  for (const DirectedPacket& packet : scenario.traffic.packets) last = std::max(last, packet.at);
  for (const Flow& flow : scenario.traffic.flows) last = std::max(last, flow.initial_delay);
  return last;
}

}  // namespace

WavePlan plan_for_run(const Scenario& scenario, Simulation& simulation) {
  const Topology& topology = scenario.topology();
  const std::vector<DirectedPacket>& packets = scenario.traffic.packets;
  WavePlan plan;
  if (!packets.empty()) {
    if (const auto journey = record_journey(simulation, first_packet(scenario)).journey)
      plan = plan_for_journey(*journey);
  }
  plan.from = scenario.waves.from;
  plan.to = scenario.waves.to;
  plan.last_start = last_start(scenario);
  if (!plan.path.empty()) plan.cycles_in_view = std::max(WavePlan{}.cycles_in_view, plan.cycles_in_view);
  if (!scenario.waves.routers.empty()) {
    plan.routers = scenario.waves.routers;
  } else if (topology.routers() <= kSmallFabric) {
    for (RouterId router = 0; router < topology.routers(); ++router) include(plan, router);
  } else if (!packets.empty()) {
    include_directed_paths(plan, scenario);
  } else {
    const std::vector<Flow>& flows = scenario.traffic.drawn_flows();
    const TerminalId source =
        flows.empty() || flows.front().sources.empty() ? 0 : flows.front().sources.front();
    include_with_neighbours(plan, topology, topology.injection(source).router);
  }
  return plan;
}

WavePlan plan_for_journey(const Journey& journey) {
  constexpr Cycle kMargin = 2;
  WavePlan plan{.from = std::max<Cycle>(journey.message.created - kMargin, 0), .to = journey.until + kMargin};
  for (const Stay& stay : std::span(journey.stays).subspan(1)) {
    if (stay.at_output) continue;  // the router's step shows it
    include(plan, stay.input.router);
    plan.path.push_back({stay.input, stay.vc, stay.output, stay.output_vc,
                         fmt::format("hop {}: router {}, port {}, VC {}", plan.path.size(), stay.input.router,
                                     stay.input.port, stay.vc),
                         stay.arrivals.front(), !stay.candidates.empty()});
  }
  // No signal shows a packet while it waits at its source.
  plan.first_in_view = std::max(journey.stays.front().departures.front() - kMargin, plan.from);
  plan.cycles_in_view = plan.to - plan.first_in_view + 1;
  return plan;
}

WavePlan plan_for_failure(const Results& results, const Topology& topology) {
  constexpr Cycle kBefore = 100;
  constexpr Cycle kAfter = 40;
  constexpr Cycle kLongestWindow = 4096;
  constexpr std::size_t kMostRouters = 64;
  const Cycle moment = results.failed_check ? results.failed_check->cycle : results.deadlock->since;
  WavePlan plan{.from = std::max<Cycle>({moment - kBefore, results.cycles - kLongestWindow, 0}),
                .to = results.cycles};
  plan.cycles_in_view = std::max(moment - plan.from, Cycle{0}) + kAfter;
  if (results.failed_check) {
    const Address at = results.failed_check->at;
    include(plan, at.router);
    topology.for_each_link([&](Address from, const Wire& wire) {
      if (from == at) include(plan, wire.to.router);
      if (wire.to == at) include(plan, from.router);
    });
    plan.path.push_back(
        {at, 0, at.port, 0,
         fmt::format("{}: router {}, port {}", check_name(results.failed_check->check), at.router, at.port),
         moment});
    return plan;
  }
  for (const Waiter& waiter : results.deadlock->cycle) {
    if (plan.routers.size() < kMostRouters) include(plan, waiter.input.router);
    plan.path.push_back({waiter.input, waiter.vc, waiter.output, waiter.output_vc,
                         fmt::format("packet {}: router {}, port {}, VC {}", waiter.packet,
                                     waiter.input.router, waiter.input.port, waiter.vc)});
  }
  if (plan.routers.empty()) include_with_neighbours(plan, topology, results.deadlock->holding_router);
  return plan;
}

}  // namespace flitwave
