#include "flitwave/tb/stats/step_results.hpp"

#include <fmt/format.h>

#include "flitwave/tb/stats/results_json.hpp"

namespace flitwave {

Json step_figures(const StepResults& results, TerminalId terminals) {
  return {{"steps", results.steps},
          {"max_link_load", results.max_link_load},
          {"max_queue", results.max_queue},
          {"max_held", results.max_held},
          {"max_hops", results.max_hops},
          {"deflected_hops", results.deflections},
          {"barrier_step", or_null(results.barrier_step)},
          {"terminals", terminals}};
}

Json step_results_json(const StepResults& results, TerminalId terminals, const Json& scenario) {
  const Status status = results.end == StepResults::End::deadlock  ? Status::deadlock
                        : results.end == StepResults::End::stopped ? Status::interrupted
                                                                   : Status::ok;
  Json json = result_header(scenario);
  json["status"] = name_of(kStatuses, status);
  json.update(step_figures(results, terminals));
  json["packets"] = {
      {"created", results.created}, {"delivered", results.delivered}, {"unroutable", results.unroutable}};
  json["hops"]["mean"] =
      results.delivered == 0
          ? Json()
          : Json(static_cast<double>(results.hops) / static_cast<double>(results.delivered));
  json["fingerprint"] = fmt::format("{:016x}", results.fingerprint);
  return json;
}

}  // namespace flitwave
