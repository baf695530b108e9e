// Fills in what a queue waits for, from the credits of the output that it wants.
#pragma once

#include <functional>

#include "flitwave/hw/link/credit_counters.hpp"
#include "flitwave/hw/switch/queue_state.hpp"

namespace flitwave {

/// For a queue that has an output VC.
void wait_for_credit(const CreditCounters& credits, QueueState& queue);

/// For a head that needs one of the `allowed` VCs, with room for so many flits. `holder_of` gives the queue
/// that has an output VC, unless that VC only waits for its credits.
void wait_for_output_vc(const CreditCounters& credits, VcMask allowed, FlitCount room_needed,
                        const std::function<std::optional<Dependency>(Vc)>& holder_of, QueueState& queue);

}  // namespace flitwave
