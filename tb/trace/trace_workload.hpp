#pragma once

#include "flitwave/tb/stimulus/workload.hpp"

namespace flitwave {

struct Trace;

/// The trace must outlive the workload.
std::unique_ptr<Workload> make_trace_workload(const Trace& trace);

}  // namespace flitwave
