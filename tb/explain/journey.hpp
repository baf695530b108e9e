// One packet's way through the fabric, and where its cycles went.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "flitwave/hw/core/packet.hpp"
#include "flitwave/hw/fabric/fabric_params.hpp"

namespace flitwave {

/// A packet alone in the fabric pays the first six. The rest are losses.
enum class Cause : std::uint8_t {
  link,
  route,
  vc_alloc,
  switch_alloc,
  crossbar,
  serialisation,
  source_queue,
  behind_packet,
  no_vc,
  no_credit,
  lost_switch,
  store_and_forward,
  initial_delay,
  deflection,
  receiver,
  link_busy,
};

inline constexpr auto kCauses = std::to_array<Named<Cause>>({
    {"link", Cause::link},
    {"route", Cause::route},
    {"vc_alloc", Cause::vc_alloc},
    {"switch_alloc", Cause::switch_alloc},
    {"crossbar", Cause::crossbar},
    {"serialisation", Cause::serialisation},
    {"source_queue", Cause::source_queue},
    {"behind_packet", Cause::behind_packet},
    {"no_vc", Cause::no_vc},
    {"no_credit", Cause::no_credit},
    {"lost_switch", Cause::lost_switch},
    {"store_and_forward", Cause::store_and_forward},
    {"initial_delay", Cause::initial_delay},
    {"deflection", Cause::deflection},
    {"receiver", Cause::receiver},
    {"link_busy", Cause::link_busy},
});

constexpr bool is_loss(Cause cause) { return cause >= Cause::source_queue; }

/// Consecutive cycles in which the packet's foremost flit at some place did not leave it.
struct Wait {
  Cycle from = 0;
  Cycle cycles = 0;
  Cause cause = Cause::route;
  std::optional<PacketId> blocker;

  Cycle end() const { return from + cycles; }
};

/// The packet's stay at its source terminal, in one router's input buffer, or in its output queue.
struct Stay {
  Address input;
  Vc vc = 0;
  std::optional<Port> output;
  std::optional<Vc> output_vc;
  std::vector<Cycle> arrivals;    // per flit; at the source, all are the cycle of creation
  std::vector<Cycle> departures;  // per flit: the cycle in which it won the switch or the link
  std::vector<Wait> waits;        // in order of time
  std::vector<Candidate> candidates;
  std::optional<RouterId> intermediate;  // as the header had it on leaving
  std::optional<PacketId> deflected_by;
  unsigned hops_added = 0;  // by that deflection
  bool at_output = false;   // `input` and `vc` are then the output's
};

struct Journey {
  Message message;
  VcSet set = 0;
  std::vector<Stay> stays;  // the source's first
  bool delivered = false;
  bool lost = false;                  // on a dead link
  Cycle until = 0;                    // the cycle of delivery or loss, or else the end of the run
  std::optional<FlitCount> followed;  // under deflection, the stays in routers are those of this flit
};

/// Cycles of a packet's latency, charged to one cause in one of its stays.
struct Charge {
  std::size_t stay = 0;
  Cause cause = Cause::link;
  std::optional<PacketId> blocker;
  Cycle cycles = 0;
};

/// Splits the latency into charges: every cycle of the head's trip, a cycle for each flit, the waits of later
/// flits that delayed the tail, and the tail's wait in a receiver's buffer. An undelivered packet has only
/// the head's charges so far. Each hop that a deflection added is charged to that deflection.
std::vector<Charge> account_for(const Journey& journey, const FabricParams& fabric);

}  // namespace flitwave
