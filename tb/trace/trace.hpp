// A trace file, checked from end to end and laid out for replay in temporary files.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <tuple>

#include "flitwave/models/traffic/flow.hpp"
#include "flitwave/tb/stimulus/workload.hpp"
#include "flitwave/tb/trace/spool.hpp"

namespace flitwave {

struct TracePacket {
  PacketId id = 0;
  Cycle at = 0;
  TerminalId from = 0;
  TerminalId to = 0;
  FlitCount flits : 24 = 1;
  FlitCount traffic_class : 8 = 0;
  std::uint32_t awaited = 0;     // how many packets must be delivered before it is created
  std::uint64_t dependants = 0;  // where the list of those that await it starts in Trace::dependants

  /// By source and class, and then in the order of sending.
  bool operator<(const TracePacket& other) const {
    return std::tuple(from, +traffic_class, at, id) <
           std::tuple(other.from, +other.traffic_class, other.at, other.id);
  }
};

struct Trace {
  Spool<TracePacket> independent;                    // the packets that await no other, sorted
  std::vector<std::uint64_t> independent_per_queue;  // a terminal has a queue for each traffic class
  Spool<TracePacket> dependent;                      // by id
  Spool<PacketId> dependants;  // lists of ids, each after its length; the list at 0 is empty
  std::vector<Tally> by_class;
  PacketId first_id = 0;  // of the packet that is created first
  std::string hash;       // of the file's bytes, once decompressed
};

/// The fabric's and the run's limits, which each packet must meet.
struct TraceLimits {
  TerminalId terminals;
  unsigned flit_bytes;
  Cycle last_cycle;
  std::vector<std::string> classes;  // if there are none, a column of classes is ignored
  TrafficClassId usual_class = 0;    // of a packet that names none
};

/// Reads CSV or netrace, plain or under bzip2, and counts its packets into `traffic`. Throws InputError,
/// naming the position and the cause.
std::shared_ptr<const Trace> load_trace(const std::filesystem::path& path, const TraceLimits& limits,
                                        Traffic& traffic);

/// The trace must outlive the workload.
std::unique_ptr<Workload> make_trace_workload(const Trace& trace);

}  // namespace flitwave
