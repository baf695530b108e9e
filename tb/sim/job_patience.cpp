#include "flitwave/tb/sim/job_patience.hpp"

#include <fmt/format.h>

#include "flitwave/hw/fabric/latency_bound.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {

std::optional<JobPatience::Ending> JobPatience::give_up_on(const JobWorkload& job, Cycle now) {
  constexpr Cycle kStarved = 100'000;
  if (const std::optional<Cycle>& cap = scenario_.run.max_cycles) {
    if (now < *cap) return std::nullopt;
    return Ending{Status::unsettled, "the job had not ended by run.max_cycles"};
  }
  if (job.starved_for() < kStarved) return std::nullopt;
  if (!longest_wait_) longest_wait_ = kStarved + 100 * lone_latency_bound(scenario_.fabric);
  if (job.starved_for() < *longest_wait_) return std::nullopt;
  return Ending{
      Status::saturated,
      fmt::format(
          "the background flows starve the job: none of its packets has arrived for {}; run.max_cycles waits "
          "longer",
          counted(*longest_wait_, "cycle"))};
}

}  // namespace flitwave
