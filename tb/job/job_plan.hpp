// A job as a scenario runs it: on which terminals, in what packets, and how its result is checked.
#pragma once

#include <functional>
#include <optional>

#include "flitwave/tb/job/job.hpp"
#include "flitwave/tb/stimulus/workload.hpp"

namespace flitwave {

/// What a collective's check of its data found.
struct DataCheck {
  Figures figures;
  std::optional<RankId> wrong;  // the first rank whose data is wrong
};

/// What only a collective has. The sizes are those that nccl-tests uses for its bandwidths.
struct CollectiveFacts {
  double vector_bytes = 0;
  double bus_factor = 1;
  std::function<DataCheck(const Job&, std::span<const OperationOutcome>, Cycle slot_cycles)> check;
};

struct JobPlan {
  Job job;
  std::optional<CollectiveFacts> collective;
  bool in_slots = false;  // a send's tag is the slot of a schedule in which it starts

  std::vector<TerminalId> placement;  // per rank
  std::uint64_t packet_bytes = 1;
  unsigned flit_bytes = 1;

  /// A message of no bytes still takes one packet of one flit.
  std::uint64_t packets_of(std::uint64_t bytes) const { return divided(bytes, packet_bytes); }
  FlitCount flits_of_packet(std::uint64_t bytes, std::uint64_t index) const {
    return static_cast<FlitCount>(divided(std::min(packet_bytes, bytes - index * packet_bytes), flit_bytes));
  }

  /// The flits of a message, from one of its packets on.
  std::uint64_t flits_of(std::uint64_t bytes, std::uint64_t first = 0) const {
    const std::uint64_t last = packets_of(bytes) - 1;
    return (last - first) * flits_of_packet(bytes, 0) + flits_of_packet(bytes, last);
  }

  /// Counts the packets of each source, destination and length, for the analysis. They have no times.
  std::vector<DirectedPacket> census() const;

 private:
  static std::uint64_t divided(std::uint64_t whole, std::uint64_t part) {
    return std::max<std::uint64_t>((whole + part - 1) / part, 1);
  }
};

}  // namespace flitwave
