// The routing unit: gives a head an output port and the output VCs that it may use.
//
// It is destination-only: it sees the header, the port and VC class of arrival, its own address and its own
// outputs' congestion. The decision is made in the first cycle of the route stage. It stands, unless the
// routing has escape VCs and the head then finds no VC.
#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "flitwave/hw/blocks/congestion_meter.hpp"
#include "flitwave/hw/core/fabric_config.hpp"
#include "flitwave/hw/core/packet.hpp"
#include "flitwave/hw/core/switch_site.hpp"

namespace flitwave {

/// Null unless the switch senses congestion. `links` holds the credits of the links that leave it.
inline std::unique_ptr<CongestionMeter> make_meter(const SwitchSite& site, const CreditCounters& links,
                                                   const RouterParams& params) {
  if (!site.senses_congestion) return nullptr;
  return std::make_unique<CongestionMeter>(links, site.credit_loops, site.output_rates, params,
                                           site.config.routing->params().congestion);
}

struct RouteResult {
  Port output = 0;
  VcMask allowed_vcs = 0;
};

class RoutingUnit {
 public:
  /// The meter may be null if the routing never asks for congestion.
  RoutingUnit(RouterId router, const FabricConfig& config, RouteSelector& selector,
              std::unique_ptr<CongestionMeter> meter)
      : selector_(selector),
        config_(config),
        router_(router),
        random_(config.seed, Purpose::routing, router),
        meter_(std::move(meter)) {}

  /// The core tells the meter of the flits that come and go.
  CongestionMeter* meter() const { return meter_.get(); }

  ClassMask adaptive_classes() const { return config_.adaptive_classes; }

  /// Routes a packet that arrived on this port and VC, and records the hop in it.
  RouteResult route(Packet& packet, Port input, Vc vc, const CreditCounters& credits, Cycle now) {
    const Decision decision = selector_.has_one_path()
                                  ? selector_.only_hop(packet.header.destination, router_)
                                  : select(packet, input, {*this, credits, vc, now});
    const ClassMask before = std::exchange(packet.classes, decision.classes);
    const VcMap& vcs = config_.vc_map;
    if (decision.ejects()) {
      if (config_.fixed_lanes) [[unlikely]] {
        return {decision.port, vcs.vcs_of(packet.set, before == 0 ? bit(0) : before)};
      }
      return {decision.port, vcs.vcs_of(packet.set)};
    }
    require(vcs.has_classes(decision.classes), Check::route_exists, input);
    packet.travelled = packet.travelled + PathCost{1, decision.delay};
    return {decision.port, vcs.vcs_of(packet.set, decision.classes)};
  }

  /// The escape route of a head that has waited for a VC, if it is time to take it, and it is free. A packet
  /// from a terminal blocks nobody, so it waits on, and leaves the escape VCs to those in the fabric.
  std::optional<RouteResult> escape(Packet& packet, const InputVc& vc, const CreditCounters& credits,
                                    Cycle now) {
    constexpr Cycle kPatience = 16;
    if (now < vc.ready_at() + kPatience || (packet.classes & config_.adaptive_classes) == 0 ||
        packet.travelled.hops == 1)
      return std::nullopt;
    Readings readings(*this, credits, vc.vc(), now);
    const Decision decision = selector_.escape({router_, vc.input()}, packet.header.destination.router,
                                               kNoClass, readings, random_);
    const VcMask allowed = config_.vc_map.vcs_of(packet.set, decision.classes);
    if (credits.free_and_clear(decision.port, allowed, packet.message.flits) == 0) return std::nullopt;
    packet.header.intermediate = kNoRouter;
    packet.classes = decision.classes;
    packet.travelled.propagation +=
        Cycle{decision.delay} - config_.topology().output({router_, vc.output()}).delay;
    return RouteResult{decision.port, allowed};
  }

  void reset() {
    random_ = Random(config_.seed, Purpose::routing, router_);
    if (meter_) meter_->reset();
  }

 private:
  /// One cycle's readings of the meter, as the routing asks for them.
  struct Readings final : Congestion {
    Readings(const RoutingUnit& of, const CreditCounters& counters, Vc on, Cycle cycle)
        : unit(of), credits(counters), vc(on), now(cycle) {}

    FlitCount flits(Port output) override { return meter_of(output).flits(output, vc, now); }

    double lasting(Port output) override {
      return meter_of(output).lasting(output, vc, now, unit.config_.core_clock.cycle_of(now));
    }

    CongestionMeter& meter_of(Port output) const {
      require(unit.meter() != nullptr && credits.connected(output), Check::route_exists, output);
      return *unit.meter();
    }

    const RoutingUnit& unit;
    const CreditCounters& credits;
    Vc vc;
    Cycle now;
  };

  Decision select(Packet& packet, Port input, Readings congestion) {
    // With too few VCs, several classes share one, so the classes allowed on the last hop tell them apart. A
    // packet from a terminal has none.
    const ClassMask classes = packet.classes & config_.vc_map.classes_of(congestion.vc);
    const VcClass arrived_in = classes == 0 ? kNoClass : static_cast<VcClass>(lowest_bit(classes));
    return selector_.select_among_routes(packet.header, {router_, input}, arrived_in, congestion, random_);
  }

  RouteSelector& selector_;
  const FabricConfig& config_;
  RouterId router_;
  Random random_;
  std::unique_ptr<CongestionMeter> meter_;
};

}  // namespace flitwave
