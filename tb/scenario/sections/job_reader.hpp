// The keys of `traffic` that all jobs share, whether they come from a GOAL file or are collectives.
#pragma once

#include "flitwave/tb/job/job_plan.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {

inline constexpr std::uint64_t kUsualPacketBytes = 4096;

/// A message's size in bytes, from whichever of its two keys rules. None if neither is given.
std::optional<std::uint64_t> read_message_size(Section& traffic, unsigned flit_bytes);

bool gives_packet_size(const Section& traffic);

/// In bytes. The `usual` size is rounded up to whole flits.
std::uint64_t read_packet_size(Section& traffic, unsigned flit_bytes,
                               std::uint64_t usual = kUsualPacketBytes);

/// Reads a collective's `ranks` and `placement`, and returns the terminal of each rank.
std::vector<TerminalId> read_ranks(Section& traffic, const Topology& topology, std::uint64_t seed);

/// Refuses a collective of too many sends and receives, before they are listed.
void refuse_oversized_job(const Section& root, const Section& traffic, double operations);

/// Makes the plan the scenario's traffic, and reads the background flows that run beside it.
void adopt_job(Section& root, Section& traffic, const Topology& topology, JobPlan plan, Scenario& scenario);

}  // namespace flitwave
