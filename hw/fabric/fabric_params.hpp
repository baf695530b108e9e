// What a user chooses about a fabric: its routing, its router, and its slow or dead links and slow terminals.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "flitwave/hw/core/router_params.hpp"
#include "flitwave/models/topology/link_rates.hpp"

namespace flitwave {

/// A terminal that takes flits from a buffer at its own pace, and returns each credit only then.
struct ReceiverParams {
  static constexpr double kLeastRate = 1e-6;  // every cycle of the wait is simulated

  double rate = 1;                        // flits per cycle
  std::optional<FlitCount> buffer_flits;  // per VC; none gives it the depth that a router would have
};

/// One link as it is built.
struct LinkSpec {
  LinkTiming timing;
  double rate = 1;      // flits per cycle
  FlitCount depth = 0;  // of each VC's own buffer at the far end, not counting the shared pool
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

  LinkRates rates;

  /// The link that leaves a router by a wire that is connected.
  LinkSpec link_from(RouterId from, const Wire& wire) const;
  LinkSpec injection_link(TerminalId terminal) const;
  LinkSpec ejection_link(TerminalId terminal) const;

  /// The most flits per cycle that a terminal takes, by its link's rate or its own.
  double receive_rate(TerminalId terminal) const;

  /// Both throw ParameterError for what the hardware cannot be built with.
  void validate() const;
  void validate(const ReceiverParams& receiver) const;
};

}  // namespace flitwave
