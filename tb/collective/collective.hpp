// Broadcast and dispersal are closed-loop workloads that carry real bytes, and check them where they arrive.
//
// Flits name their packet rather than hold data, so a packet's bytes travel beside it, under its id.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "flitwave/hw/fabric/fabric_params.hpp"
#include "flitwave/tb/stimulus/workload.hpp"

namespace flitwave {

/// Makes a new workload. The function and the fabric's parameters must outlive it.
using StartCollective = std::function<std::unique_ptr<Workload>(const FabricParams&)>;

using Bytes = std::vector<std::uint8_t>;

/// Bytes that depend on the seed and the name alone, so that a receiver knows what to expect.
Bytes payload_named(std::uint64_t seed, std::uint64_t name, std::size_t size);

/// Fails the hardware check `payload` unless `bytes` is that payload.
void check_payload(const Bytes& bytes, std::uint64_t seed, std::uint64_t name, std::size_t size);

/// How many terminals there are on each router that has any.
unsigned terminals_per_node(const Topology& topology);

}  // namespace flitwave
