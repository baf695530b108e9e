#include "flitwave/tb/job/account.hpp"

namespace flitwave {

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
  if (run.finished()) {
    results.makespan = run.now();
    figures.critical_path = find_critical_path(run, fabric);
  }
  if (!plan.collective) return;

  figures.volume = {plan.collective->vector_bytes,
                    plan.collective->vector_bytes * plan.collective->bus_factor};
  const DataCheck check = plan.collective->check(job, run.outcomes(), run.slot_cycles());
  results.collective = check.figures;
  if (check.wrong && results.status == Status::ok && run.finished() && figures.missed == 0) {
    results.status = Status::check_failed;
    results.failed_check = {Check::payload, fabric.routing->topology().ejection(plan.placement[*check.wrong]),
                            run.now()};
  }
}

}  // namespace flitwave
