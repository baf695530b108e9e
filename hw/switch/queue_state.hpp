// One queue of a switch as the deadlock check and `explain` see it, whatever the kind of switch.
#pragma once

#include <optional>
#include <vector>

#include "flitwave/hw/core/flit.hpp"

namespace flitwave {

/// What a queue does in a cycle. The numbers appear in waveforms; waves/vc_state.txt names and colours them.
enum class Activity : std::uint8_t {
  idle = 0,
  route = 1,
  vc_alloc = 2,
  moving = 3,
  no_vc = 4,
  no_credit = 5,
  lost_switch = 6,
  no_flit = 7,    // the packet is under way, and the flit that it needs next is still upstream
  link_busy = 8,  // the link is carrying another flit
  crossbar = 9,   // the front flit of an output queue has yet to come out of the crossbar
};

/// Another queue that has to move before this one can.
struct Dependency {
  enum class Kind : std::uint8_t {
    holder,        // an input queue of the same switch, which holds an output VC or a buffer that is wanted
    output_queue,  // the queue of an output VC of the same switch, whose room is wanted
    downstream,    // the buffer that an output VC feeds, whose credits are wanted
  };

  Kind kind = Kind::holder;
  Port port = 0;  // the holder's input, or the output
  Vc vc = 0;
  FlitCount unreturned = 0;  // credits outstanding, including those on the link; not set for a holder
  Port output = 0;           // of a holder
};

/// Virtual output queues that share an input VC differ in their `output`.
struct QueueState {
  Port port = 0;
  Vc vc = 0;
  FlitCount flits = 0;
  Flit front;
  Activity activity = Activity::idle;
  Cycle ready_at = 0;  // the first cycle in which the front packet is through its latest stage

  Port output = 0;  // once it is routed
  std::optional<Vc> output_vc;

  /// The progress of any one of these may let the front flit move. It is `blocked` if nothing else can.
  std::vector<Dependency> waits_for;
  bool blocked = false;

  bool at_output = false;  // an output queue, whose `port` and `vc` are the output's
};

}  // namespace flitwave
