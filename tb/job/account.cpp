#include "flitwave/tb/job/account.hpp"

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

/// Why a run that is `ok` may still mislead.
std::optional<std::string> caution_on(const Results& results) {
  constexpr std::uint64_t kEnoughPackets = 100;
  if (const std::uint64_t missed = results.job->missed; missed > 0)
    return fmt::format("faults broke {} of the job, so it has no makespan", counted(missed, "message"));
  for (const TrafficStats& flow : results.flows) {
    if (flow.name == kJobFlow || flow.created.packets < kEnoughPackets) continue;
    const double offered = static_cast<double>(flow.created.flits - flow.unroutable.flits - flow.lost.flits);
    if (static_cast<double>(flow.accepted_flits) >= 0.8 * offered) continue;
    return fmt::format(
        "the flow {} delivered {:.0f}% of its load while the job ran, so its latency is mostly backlog",
        excerpt(flow.name), 100 * static_cast<double>(flow.accepted_flits) / offered);
  }
  return std::nullopt;
}

}  // namespace

void account_for_job(const JobWorkload& run, const FabricParams& fabric, Results& results) {
  const JobPlan& plan = run.plan();
  const Job& job = plan.job;
  JobResults& figures = results.job.emplace(JobResults{job.ranks(), job.size()});
  for (OperationId id = 0; id < job.size(); ++id) {
    if (job[id].kind != Operation::Kind::send || run.outcomes()[id].start == kNever) continue;
    ++figures.messages;
    figures.bytes += job[id].amount;
    figures.missed += run.outcomes()[id].damaged ? 1 : 0;
  }
  figures.timeline = make_timeline(job, run.outcomes(), run.finished() ? run.now() : results.cycles);
  results.makespan.reset();
  if (run.finished() && figures.missed == 0) {
    results.makespan = run.now();
    figures.critical_path = find_critical_path(run, fabric);
  }
  if (results.status == Status::ok) results.reason = caution_on(results);
  if (!plan.collective) return;

  figures.volume = {plan.collective->vector_bytes,
                    plan.collective->vector_bytes * plan.collective->bus_factor};
  const DataCheck check = plan.collective->check(job, run.outcomes(), run.slot_cycles());
  results.collective = check.figures;
  if (check.wrong && results.status == Status::ok && results.makespan) {
    results.status = Status::check_failed;
    results.failed_check = {Check::payload, fabric.routing->topology().ejection(plan.placement[*check.wrong]),
                            run.now()};
  }
}

void add_blank_job(const JobPlan& plan, Results& results) {
  const Job idle(plan.job.ranks(), {}, {});
  results.job = {.timeline = make_timeline(idle, {}, 0)};
  if (!plan.collective) return;
  results.job->volume = JobResults::Volume{};
  results.collective = plan.collective->check(idle, {}, /*slot_cycles=*/plan.in_slots ? 1 : 0).figures;
}

}  // namespace flitwave
