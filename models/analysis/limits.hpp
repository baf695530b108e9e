// What limits throughput: the links, or groups of links, that must carry the most.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "flitwave/models/analysis/demand.hpp"
#include "flitwave/models/analysis/latency.hpp"
#include "flitwave/models/analysis/wiring.hpp"
#include "flitwave/models/topology/grid.hpp"

namespace flitwave {

/// Each kind uses only the fields that concern it.
struct Limit {
  enum class Kind : std::uint8_t { link, injection, ejection, all_links, dimension, cut };

  Kind kind = Kind::link;
  double flits = 0;         // in the demand's units; for a group of links, over the sum of their rates
  Address from;             // link
  RouterId next = 0;        // link
  TerminalId terminal = 0;  // injection, ejection
  double rate = 1;          // link, injection, ejection: the flits per cycle that it carries
  unsigned dimension = 0;   // dimension, cut
  std::uint32_t first = 0;  // cut: around coordinates first .. last, which may wrap
  std::uint32_t last = 0;

  /// The cycles that it takes to carry its flits.
  double cycles() const { return flits / rate; }
};

inline constexpr auto kLimitKinds = std::to_array<Named<Limit::Kind>>({{"link", Limit::Kind::link},
                                                                       {"injection", Limit::Kind::injection},
                                                                       {"ejection", Limit::Kind::ejection},
                                                                       {"all_links", Limit::Kind::all_links},
                                                                       {"dimension", Limit::Kind::dimension},
                                                                       {"cut", Limit::Kind::cut}});

struct Throughput {
  double ideal = 0;             // flits per terminal per cycle
  double link_load = 0;         // the most that a router-to-router link must carry, per unit of throughput
  std::vector<Limit> tightest;  // all that are full at the ideal throughput
};

/// The throughput at which the first link fills, given each channel's flits.
Throughput throughput_of_loads(const Topology& topology, const Wiring& wiring, const Demand& demand,
                               std::span<const double> link_flits, const PacketTiming& timing);

/// A throughput that no routing can beat, given each channel's flits under minimal routing.
Throughput throughput_of_any_routing(const Topology& topology, const Wiring& wiring, Demand& demand,
                                     std::span<const double> minimal_flits, const PacketTiming& timing);

/// Appends, for each dimension, the cuts around each coordinate, each half, and each range that starts at 0.
void add_coordinate_cuts(const Grid& grid, const Wiring& wiring, Demand& demand, const LinkRates& rates,
                         std::vector<Limit>& limits);

}  // namespace flitwave
