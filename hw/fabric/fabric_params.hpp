// What a user chooses about a fabric: its routing, its router, its dead links and its slow terminals.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "flitwave/hw/core/router_params.hpp"

namespace flitwave {

/// A terminal that takes flits from a buffer at its own pace, and returns each credit only then.
struct ReceiverParams {
  static constexpr double kLeastRate = 1e-6;  // every cycle of the wait is simulated

  double rate = 1;                        // flits per cycle
  std::optional<FlitCount> buffer_flits;  // per VC; none gives it the depth that a router would have
};

struct FabricParams {
  std::shared_ptr<const Routing> routing;  // which also names the topology
  RouterParams router;
  std::uint64_t seed = 1;
  bool build_in_reverse = false;  // changes the order in which the kernel runs the switches, and nothing else

  /// Outputs whose flits go nowhere, unknown to the routing. Terminals discards them.
  std::vector<Address> dead_links;

  /// A terminal that is not listed takes each flit as it arrives.
  std::map<TerminalId, ReceiverParams> receivers;

  /// The most flits per cycle that a terminal takes.
  double receive_rate(TerminalId terminal) const;

  /// The credits that the last router has for each VC of a terminal, not counting the shared pool.
  FlitCount receive_buffer_flits(TerminalId terminal) const;

  /// Both throw ParameterError for what the hardware cannot be built with.
  void validate() const;
  void validate(const ReceiverParams& receiver) const;
};

}  // namespace flitwave
