// A collective is a closed-loop workload that carries real bytes, and checks them where they arrive.
//
// Flits name their packet rather than hold data, so a packet's bytes travel beside it, under its id.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "flitwave/hw/fabric/fabric_params.hpp"
#include "flitwave/tb/stimulus/workload.hpp"

namespace flitwave {

/// Each call starts afresh. The workload refers to the function and to the fabric's parameters.
using StartCollective = std::function<std::unique_ptr<Workload>(const FabricParams&)>;

using Bytes = std::vector<std::uint8_t>;

/// Bytes that depend on the seed and the name alone, so that a receiver knows what to expect.
Bytes payload_named(std::uint64_t seed, std::uint64_t name, std::size_t size);

/// Fails the hardware check `payload` unless the bytes are those.
void check_payload(const Bytes& bytes, std::uint64_t seed, std::uint64_t name, std::size_t size);

/// The terminals on each router that has any.
unsigned terminals_per_node(const Topology& topology);

}  // namespace flitwave
