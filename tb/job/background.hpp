// Steady flows beside a job, which create packets until it ends.
#pragma once

#include "flitwave/tb/job/job_workload.hpp"

namespace flitwave {

/// Where the job and the flows both have packets for one queue of a terminal, they share its flits equally.
/// Oldest first would let one long message shut the flows out. The job must outlive the workload.
std::unique_ptr<Workload> with_background(JobWorkload& job, const Traffic& traffic,
                                          const FabricParams& fabric);

}  // namespace flitwave
