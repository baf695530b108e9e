#include "flitwave/tb/sim/step_run.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/stats/results_json.hpp"
#include "flitwave/tb/stimulus/workload.hpp"

namespace flitwave {

std::vector<StepPacket> step_packets(const Scenario& scenario) {
  const Traffic& traffic = scenario.traffic;
  const TerminalId terminals = scenario.topology().terminals();
  const std::unique_ptr<Workload> workload =
      traffic.flows.empty() ? make_directed_workload(traffic, terminals)
                            : make_flow_workload(traffic, terminals, scenario.fabric.seed, kNever);
  std::vector<std::pair<PacketId, StepPacket>> drawn;
  for (TerminalId terminal = 0; terminal < terminals; ++terminal) {
    while (workload->due(terminal, kRequests) != kNever) {
      const Message message = workload->take(terminal, kRequests);
      drawn.emplace_back(message.id, StepPacket{message.created, terminal, message.destination});
    }
  }
  std::ranges::sort(drawn, {}, [](const auto& each) { return each.first; });
  std::vector<StepPacket> packets(drawn.size());
  std::ranges::transform(drawn, packets.begin(), [](const auto& each) { return each.second; });
  return packets;
}

Json judged_steps(const Scenario& scenario, StatusLine* progress) {
  const auto stop = [&](const StepResults& so_far) {
    if (progress != nullptr && progress->due()) {
      progress->show(
          fmt::format("step {}, {} delivered", grouped(so_far.steps), counted(so_far.delivered, "packet")));
    }
    return stop_requested();
  };
  const StepResults results =
      run_steps(*scenario.fabric.routing, scenario.steps, step_packets(scenario), scenario.fabric.seed, stop);
  if (progress != nullptr) progress->clear();
  Json json = step_results_json(results, scenario.topology().terminals(), scenario.resolved);
  json["expectations"] = judge(scenario.expectations, json);
  return json;
}

std::string step_deadlock_text(const Json& results) {
  const auto count = [&](const char* key) { return results["packets"][key].get<std::uint64_t>(); };
  return fmt::format("full queues let nothing move after step {}, with {} undelivered",
                     results["steps"].get<Cycle>(),
                     counted(count("created") - count("delivered") - count("unroutable"), "packet"));
}

}  // namespace flitwave
