// The two ways of moving packets. Each refers to its arguments.
#pragma once

#include <memory>

#include "flitwave/models/steps/ledger.hpp"

namespace flitwave {

/// Packets wait in queues. Each has a random stream of its own, made from the seed and its id.
std::unique_ptr<Mover> make_queues(const Routing& routing, const StepParams& params, std::uint64_t seed,
                                   Ledger& ledger);

/// Every packet moves in every step, if need be away from its destination.
std::unique_ptr<Mover> make_hot_potato(const Routing& routing, Ledger& ledger);

}  // namespace flitwave
