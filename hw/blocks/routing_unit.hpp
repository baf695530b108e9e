// The routing unit: gives a head an output port and the output VCs that it may use.
//
// It is destination-only: it sees the header, the port and VC class of arrival, its own address and its own
// outputs' congestion. The decision is made once, in the first cycle of the route stage.
#pragma once

#include "flitwave/hw/core/check.hpp"
#include "flitwave/hw/core/fabric_config.hpp"
#include "flitwave/hw/core/packet.hpp"

namespace flitwave {

struct RouteResult {
  Port output = 0;
  VcMask allowed_vcs = 0;
};

class RoutingUnit {
 public:
  RoutingUnit(RouterId router, const FabricConfig& config, RouteSelector& selector)
      : selector_(selector),
        config_(config),
        router_(router),
        random_(config.seed, Purpose::routing, router) {}

  /// Routes a packet that arrived on this port and VC, and records the hop in it.
  RouteResult route(Packet& packet, Port input, Vc vc, Congestion&& congestion) {
    const Decision decision =
        selector_.has_one_path()
            ? selector_.only_hop(packet.header.destination, router_)
            : selector_.select_among_routes(packet.header, {router_, input}, arrival_class(packet, vc),
                                            congestion, random_);
    packet.classes = decision.classes;
    const VcMap& vcs = config_.vc_map;
    if (decision.ejects()) return {decision.port, vcs.vcs_of(vcs.set_of(vc))};
    require(vcs.has_classes(decision.classes), Check::route_exists, input);
    packet.travelled = packet.travelled + PathCost{1, decision.delay};
    return {decision.port, vcs.vcs_of(vcs.set_of(vc), decision.classes)};
  }

  void reset() { random_ = Random(config_.seed, Purpose::routing, router_); }

 private:
  /// With too few VCs, several classes share one, so the classes allowed on the last hop tell them apart. A
  /// packet from a terminal has none.
  VcClass arrival_class(const Packet& packet, Vc vc) const {
    const ClassMask classes = packet.classes & config_.vc_map.classes_of(vc);
    return classes == 0 ? kNoClass : static_cast<VcClass>(lowest_bit(classes));
  }

  RouteSelector& selector_;
  const FabricConfig& config_;
  RouterId router_;
  Random random_;
};

}  // namespace flitwave
