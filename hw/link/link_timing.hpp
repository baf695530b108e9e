#pragma once

#include "flitwave/models/core/types.hpp"

namespace flitwave {

/// Latencies include the sender's output stages as well as the wire.
struct LinkTiming {
  Delay flit_latency = 1;
  Delay credit_latency = 1;

  Delay credit_loop() const { return flit_latency + credit_latency; }
};

}  // namespace flitwave
