// What a run found.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "flitwave/hw/core/check.hpp"
#include "flitwave/hw/core/counters.hpp"
#include "flitwave/models/core/named.hpp"
#include "flitwave/tb/analysis/buffer_depths.hpp"
#include "flitwave/tb/analysis/cheap_analysis.hpp"
#include "flitwave/tb/stats/job_results.hpp"
#include "flitwave/tb/stats/latency_stats.hpp"
#include "flitwave/tb/stimulus/workload.hpp"

namespace flitwave {

enum class Status : std::uint8_t { ok, saturated, unsettled, deadlock, check_failed, interrupted };
inline constexpr std::array<Named<Status>, 6> kStatuses{{{"ok", Status::ok},
                                                         {"saturated", Status::saturated},
                                                         {"unsettled", Status::unsettled},
                                                         {"deadlock", Status::deadlock},
                                                         {"check_failed", Status::check_failed},
                                                         {"interrupted", Status::interrupted}}};

/// What keeps a saturated fabric from carrying more.
enum class Holdup : std::uint8_t { link, credit_loop, vcs, allocation };
inline constexpr std::array<Named<Holdup>, 4> kHoldups{{{"link", Holdup::link},
                                                        {"credit_loop", Holdup::credit_loop},
                                                        {"vcs", Holdup::vcs},
                                                        {"allocation", Holdup::allocation}}};

/// The statistics of one flow, or of all traffic.
struct TrafficStats {
  std::string name;
  Tally created;                     // the measured packets
  Tally unroutable;                  // those of them that had no path
  Tally lost;                        // and those that met a dead link
  std::uint64_t accepted_flits = 0;  // delivered in the window, whenever created
  std::uint64_t sources = 0;
  std::uint64_t hops = 0;
  std::uint64_t detours = 0;
  Cycle extra_propagation = 0;  // summed over detours
  LatencyStats latency;
  std::optional<PacketId> slowest;         // the first, by id, of those with the longest latency
  std::optional<LatencyStats> round_trip;  // where requests get replies

  std::uint64_t undelivered() const {
    return created.packets - latency.count() - unroutable.packets - lost.packets;
  }
};

/// One router-to-router link, and the buffers at its far end, over the window.
struct LinkStats {
  Address from;
  RouterId to = 0;
  FlitCount depth = 0;
  double rate = 1;
  std::uint64_t flits = 0;
  BufferUse buffers;

  double busy_cycles() const { return static_cast<double>(flits) / rate; }
};

/// Null if there are no links.
inline const LinkStats* busiest_of(std::span<const LinkStats> links) {
  return links.empty() ? nullptr : &*std::ranges::max_element(links, {}, &LinkStats::busy_cycles);
}

struct HardwareStats {
  std::vector<LinkStats> links;
  std::vector<Stalls> stalls;  // per router
  bool deflects = false;       // the next two are reported only if the switches deflect
  std::uint64_t deflections = 0;
  std::uint64_t reassembly_flits = 0;
  BufferDepths depths;
  bool has_output_queues = false;
  std::vector<BufferUse> output_queues;  // per connected port
};

/// An input VC whose front packet cannot move.
struct Waiter {
  Address input;
  Vc vc = 0;
  PacketId packet = 0;
  Port output = 0;
  std::optional<Vc> output_vc;  // if it has one it waits for a credit, and otherwise for a VC
};

struct Deadlock {
  std::vector<Waiter> cycle;  // each waits for the next; empty if nothing moves for some other reason
  Cycle since = 0;            // about when the cycle closed
  std::uint64_t stuck_vcs = 0;
  RouterId holding_router = 0;  // with no cycle: one that holds a flit, if any does
};

/// Where the RTL first differed from the model. The values are Verilog literals.
struct TwinDifference {
  std::string signal;
  std::string model;
  std::string rtl;
};

struct TwinResults {
  std::uint64_t flits_compared = 0;
  std::optional<TwinDifference> difference;
};

struct Results {
  Status status = Status::ok;
  std::optional<std::string> reason;   // for `saturated` and `unsettled`, or a caution on a job
  std::optional<Holdup> held_back_by;  // for `saturated`
  Cycle cycles = 0;
  Window window{0, 0};  // the cycles that were measured
  std::uint64_t flit_hops = 0;
  std::uint64_t fingerprint = 0;
  std::uint64_t least_accepted_flits = 0;  // of any one source
  std::optional<Cycle> makespan;
  TrafficStats all;
  std::vector<TrafficStats> flows;  // only where the scenario lists flows, or packets have classes
  HardwareStats hardware;
  Figures collective;
  std::optional<JobResults> job;
  CheapAnalysis analysis;

  std::optional<Deadlock> deadlock;
  std::optional<FailedCheck> failed_check;
  std::optional<TwinResults> twin;

  bool hardware_failed() const { return status == Status::deadlock || status == Status::check_failed; }
};

/// Beside background flows, a job is reported as a flow of this name.
inline constexpr const char* kJobFlow = "job";

/// The results of a run of no cycles.
Results blank_results(const Traffic& traffic);

}  // namespace flitwave
