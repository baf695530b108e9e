// A workload is the packets that the terminals are to send, and when each is created.
//
// A packet is drawn only when its terminal can start on it, but keeps its true creation cycle. The source
// queue is therefore implicit, and overload does not grow memory.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "flitwave/hw/core/packet.hpp"
#include "flitwave/models/traffic/flow.hpp"

namespace flitwave {

/// The VC sets of the first traffic class. Each further class has as many again.
inline constexpr VcSet kRequests = 0;
inline constexpr VcSet kReplies = 1;

/// A message's tag holds its flow, or else its class, and whether it is a reply. A reply's context is its
/// request's creation cycle.
constexpr std::uint32_t make_tag(std::size_t flow, VcSet set) {
  return static_cast<std::uint32_t>(flow) << 1U | set;
}
constexpr std::size_t flow_of(const Message& message) { return message.tag >> 1U; }
constexpr bool is_reply(const Message& message) { return (message.tag & 1U) == kReplies; }

/// The cycles from .. until-1.
struct Window {
  Cycle from = 0;
  Cycle until = kNever;

  Cycle cycles() const { return until - from; }
  bool contains(Cycle cycle) const { return cycle >= from && cycle < until; }
};

struct Tally {
  std::uint64_t packets = 0;
  std::uint64_t flits = 0;

  void add(FlitCount packet_flits) {
    ++packets;
    flits += packet_flits;
  }
};

using Figures = std::vector<Named<std::optional<std::int64_t>>>;

class Workload {
 public:
  virtual ~Workload() = default;

  /// The cycle from which a terminal may send its next message, or kNever.
  virtual Cycle due(TerminalId terminal, VcSet set) const = 0;

  /// Removes and returns the message that is due.
  virtual Message take(TerminalId terminal, VcSet set) = 0;

  /// Returns the terminals that may now have a message due sooner. The span is valid while the message is,
  /// and until the next call.
  virtual std::span<const TerminalId> delivered(const Message& /*message*/, Cycle /*now*/) { return {}; }

  /// The same for a message that has no path, or is lost on a dead link. What waits for it goes ahead.
  virtual std::span<const TerminalId> dropped(const Message& message, Cycle now) {
    return delivered(message, now);
  }

  /// Under Valiant routing, the router that the message must pass through; kNoRouter lets the switch draw
  /// one.
  virtual RouterId intermediate_of(const Message& /*message*/) { return kNoRouter; }

  /// What a collective has to report.
  virtual Figures figures() const { return {}; }

  /// For a finite workload that was cut short: adds the messages that were never drawn to each flow's tally.
  virtual void count_unsent(std::span<Tally> flows) const = 0;

  /// For steady flows: visits the messages that are created in the window but not yet drawn.
  virtual void for_each_waiting(Window /*window*/,
                                const std::function<void(const Message&)>& /*visit*/) const {}
};

/// Steady flows create nothing from `horizon` on. `traffic` must outlive the workload.
std::unique_ptr<Workload> make_flow_workload(const Traffic& traffic, TerminalId terminals, std::uint64_t seed,
                                             Cycle horizon);
std::unique_ptr<Workload> make_directed_workload(const Traffic& traffic, TerminalId terminals);

}  // namespace flitwave
