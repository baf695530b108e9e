// The cycles that a link takes in each direction, and so its credit loop.
#pragma once

#include "flitwave/models/core/types.hpp"

namespace flitwave {

struct LinkTiming {
  Delay output_stages = 1;  // the sender's pipeline after it commits to a flit, which cannot stall
  Delay wire = 1;
  Delay credit_stages = 0;  // the sender's time to process a credit
  Delay serialisation = 0;  // what a slow link adds, as a flit can be used only once all of it has arrived

  /// From the cycle in which a flit is sent to the first in which the receiver can use it.
  Delay flit_latency() const { return output_stages + serialisation + wire; }

  /// The same for a credit, which enters the wire a cycle after its buffer is freed.
  Delay credit_latency() const { return 1 + wire + credit_stages; }

  Delay credit_loop() const { return flit_latency() + credit_latency(); }
};

}  // namespace flitwave
