// A flow: a part of the traffic with its own sources, pattern, lengths and timing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flitwave/models/traffic/pattern.hpp"

namespace flitwave {

class PacketLengths {
 public:
  struct Entry {
    FlitCount flits;
    double share;
  };

  PacketLengths() : PacketLengths(4) {}
  explicit PacketLengths(FlitCount flits) : PacketLengths({{flits, 1}}) {}

  /// Shares are of packets, and are scaled to sum to 1.
  explicit PacketLengths(std::vector<Entry> entries);

  FlitCount draw(Random& random) const;
  FlitCount longest() const;

  /// The mean of value_of(flits) over packets.
  template <class ValueOf>
  double mean_of(ValueOf value_of) const {
    double sum = 0;
    for (const Entry& entry : entries_) sum += entry.share * static_cast<double>(value_of(entry.flits));
    return sum;
  }

  double mean() const {
    return mean_of([](FlitCount flits) { return flits; });
  }

 private:
  std::vector<Entry> entries_;
};

/// A source alternates between on and off, for geometrically distributed spans with these means.
struct Burst {
  double on_cycles = 1;
  double off_cycles = 1;

  double duty() const { return on_cycles / (on_cycles + off_cycles); }
};

/// Each packet is a request, which its destination answers.
struct Reply {
  FlitCount flits = 4;
  std::uint32_t outstanding = 4;  // the most unanswered requests that a source may have
  Delay delay = 0;                // from a request's arrival to the creation of its reply
};

struct Flow {
  std::string name;
  std::shared_ptr<const Pattern> pattern;
  std::vector<TerminalId> sources;  // if empty, every terminal
  PacketLengths lengths;
  double load = 0.1;                                  // flits per source per cycle
  std::optional<std::uint64_t> packets_per_terminal;  // in place of load: a batch, all ready at cycle 0
  std::optional<Burst> burst;
  std::optional<Reply> reply;
  Cycle initial_delay = 0;  // each packet of a batch is held back for a random time, up to this
  TrafficClassId traffic_class = 0;

  /// The chance that a source creates a packet in a cycle in which it is on.
  double packet_chance() const { return load / lengths.mean() / (burst ? burst->duty() : 1); }

  /// Replies included.
  FlitCount longest_packet() const { return std::max(lengths.longest(), reply ? reply->flits : 0); }

  std::size_t source_count(TerminalId terminals) const {
    return sources.empty() ? terminals : sources.size();
  }

  template <class Visit>
  void for_each_source(TerminalId terminals, Visit visit) const {
    for (TerminalId source = 0; sources.empty() && source < terminals; ++source) visit(source);
    for (const TerminalId source : sources) visit(source);
  }
};

/// A packet whose cycle and ends are listed, rather than drawn.
struct DirectedPacket {
  Cycle at = 0;
  TerminalId from = 0;
  TerminalId to = 0;
  FlitCount flits = 1;
  std::uint64_t count = 1;  // above 1 only in the census of a trace
  TrafficClassId traffic_class = 0;
};

/// Either flows, all steady or all batches, or directed packets. For a trace, `packets` is a census: it
/// counts the packets of each source, destination and length, and has no times.
struct Traffic {
  std::vector<Flow> flows;
  std::vector<DirectedPacket> packets;
  bool abridged = false;  // the census was too large, so it holds only the longest packet of each source
  std::vector<std::string> classes;  // the names of the router's traffic classes, if it has any

  std::vector<Flow> background;  // steady flows beside a job, whose census `packets` is

  std::size_t class_count() const { return std::max<std::size_t>(classes.size(), 1); }

  /// The parts that have statistics of their own: the flows, or the background flows and then their job, or
  /// else the classes of the packets.
  std::size_t parts() const {
    return !background.empty() ? background.size() + 1 : flows.empty() ? class_count() : flows.size();
  }

  /// The flows of either kind, of which there is only ever one.
  const std::vector<Flow>& drawn_flows() const { return background.empty() ? flows : background; }

  bool finite() const { return flows.empty() || flows.front().packets_per_terminal.has_value(); }
  bool has_replies() const;
  FlitCount longest_packet() const;
};

}  // namespace flitwave
