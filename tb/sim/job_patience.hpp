// Decides when a run gives up on a job. Background flows never stop, so they can keep one from ever ending.
#pragma once

#include <optional>
#include <string>

#include "flitwave/tb/job/job_workload.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/stats/results.hpp"

namespace flitwave {

class JobPatience {
 public:
  struct Ending {
    Status status;
    std::string reason;
  };

  /// The scenario must outlive this.
  explicit JobPatience(const Scenario& scenario) : scenario_(scenario) {}

  /// Ask before each cycle of an unfinished job. There is no ending while the job is worth waiting for.
  std::optional<Ending> give_up_on(const JobWorkload& job, Cycle now);

 private:
  const Scenario& scenario_;
  std::optional<Cycle> longest_wait_;  // for the job's next packet; it is worked out only once it may matter
};

}  // namespace flitwave
