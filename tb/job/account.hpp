// Where a job's time went.
#pragma once

#include "flitwave/tb/job/job_workload.hpp"
#include "flitwave/tb/stats/results.hpp"

namespace flitwave {

/// Sets `job`, `collective` and `makespan` in the results of a run that has ended. Wrong data fails the check
/// `payload`.
void account_for_job(const JobWorkload& run, const FabricParams& fabric, Results& results);

/// Gives `job` and `collective` every key that a run of this plan would, with figures that mean nothing.
void add_blank_job(const JobPlan& plan, Results& results);

/// The job must have finished.
CriticalPath find_critical_path(const JobWorkload& run, const FabricParams& fabric);

/// Covers the cycles before `end`.
JobTimeline make_timeline(const Job& job, std::span<const OperationOutcome> outcomes, Cycle end);

}  // namespace flitwave
