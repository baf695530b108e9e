// Finds the mistake in a job that cannot finish.
#pragma once

#include <optional>
#include <string>

#include "flitwave/tb/job/job.hpp"

namespace flitwave {

/// For a run that can go no further: throws InputError, naming the rank and the line, unless it finished.
void require_finished(const Job& job, std::span<const OperationOutcome> outcomes);

/// Throws InputError for a job that can never finish. Returns a warning if some message is never received.
/// With wildcards the matching depends on the network's timing, so such a job may get stuck only when it
/// runs.
std::optional<std::string> check_job(const Job& job);

}  // namespace flitwave
