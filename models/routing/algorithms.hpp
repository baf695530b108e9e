// The table of routing algorithms.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <variant>

#include "flitwave/models/routing/routing.hpp"

namespace flitwave {

/// Throws ParameterError if the algorithm cannot serve the topology.
using MakeRouting = std::unique_ptr<Routing>(const std::shared_ptr<const Topology>&, const RoutingParams&);

MakeRouting make_minimal_routing, make_valiant_routing, make_ugal_routing;
MakeRouting make_dimwar_routing, make_omniwar_routing, make_adaptive_routing, make_minimal_adaptive_routing;
MakeRouting make_o1turn_routing, make_adaptive_o1turn_routing, make_romm_routing,
    make_in_order_escape_routing;
MakeRouting make_par_routing, make_dragonfly_ugal_routing;

/// The candidates that UGAL uses on this topology, where they are left to `auto`.
CandidateSet resolve_candidates(CandidateSet candidates, const Topology& topology);

/// Sets the defaults that depend on the topology, and on the number of VCs that a packet may use.
using FitDefaults = void(RoutingParams&, const Topology&, unsigned vcs);

FitDefaults fit_detour_budget;

/// A scenario key that only some algorithms heed. A count runs from `least` to `most`.
struct RoutingKey {
  std::string_view name;
  std::variant<unsigned RoutingParams::*, CandidateSet RoutingParams::*, Selection RoutingParams::*> member;
  unsigned least = 0;
  unsigned most = 0;
};

inline constexpr auto kUgalKeys =
    std::to_array<RoutingKey>({{"candidates", &RoutingParams::candidates},
                               {"candidate_count", &RoutingParams::candidate_count, 1, 1024}});
inline constexpr auto kOmniwarKeys =
    std::to_array<RoutingKey>({{"detour_budget", &RoutingParams::detour_budget, 0, kMaxVcs - 1}});
inline constexpr auto kMinimalAdaptiveKeys =
    std::to_array<RoutingKey>({{"selection", &RoutingParams::selection}});

/// An algorithm's factory, its own keys, and the traits that decide how to build the topology that the
/// factory is given.
struct RoutingKind {
  MakeRouting* make = nullptr;
  bool follows_shortest_paths = false;  // each leg is one of the topology's own paths, in its lanes
  bool takes_intermediates = false;     // a route may have two legs, so a butterfly needs its second pass
  std::span<const RoutingKey> keys{};
  bool escapes = false;  // it has the topology's lanes as escape VCs, and needs one VC more
  FitDefaults* fit_defaults = nullptr;

  bool operator==(const RoutingKind& other) const { return make == other.make; }
};

inline constexpr RoutingKind kMinimalRouting{.make = make_minimal_routing, .follows_shortest_paths = true};
inline constexpr RoutingKind kValiantRouting{
    .make = make_valiant_routing, .follows_shortest_paths = true, .takes_intermediates = true};

inline constexpr auto kRoutingAlgorithms = std::to_array<Named<RoutingKind>>({
    {"minimal", kMinimalRouting},
    {"dimension_order", kMinimalRouting},
    {"bit_fixing", kMinimalRouting},
    {"valiant", kValiantRouting},
    {"ugal",
     {.make = make_ugal_routing,
      .follows_shortest_paths = true,
      .takes_intermediates = true,
      .keys = kUgalKeys}},
    {"dimwar", {make_dimwar_routing}},
    {"omniwar", {.make = make_omniwar_routing, .keys = kOmniwarKeys, .fit_defaults = fit_detour_budget}},
    {"adaptive", {.make = make_adaptive_routing, .escapes = true}},
    {"minimal_adaptive",
     {.make = make_minimal_adaptive_routing, .keys = kMinimalAdaptiveKeys, .escapes = true}},
    {"o1turn", {make_o1turn_routing}},
    {"adaptive_o1turn", {make_adaptive_o1turn_routing}},
    {"romm", {make_romm_routing}},
    {"par", {.make = make_par_routing, .takes_intermediates = true}},
    {"dragonfly_ugal", {.make = make_dragonfly_ugal_routing, .takes_intermediates = true}},
});

}  // namespace flitwave
