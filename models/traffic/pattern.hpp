// A traffic pattern says where each terminal sends.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "flitwave/models/core/random.hpp"
#include "flitwave/models/topology/topology.hpp"

namespace flitwave {

class Pattern {
 public:
  virtual ~Pattern() = default;
  virtual TerminalId destination(TerminalId source, Random& random) const = 0;

  /// The chance that `destination` gives `to` for this source.
  virtual double chance(TerminalId source, TerminalId to) const = 0;
};

/// Each source has one destination.
class FixedPattern final : public Pattern {
 public:
  explicit FixedPattern(std::vector<TerminalId> destinations) : destinations_(std::move(destinations)) {}

  TerminalId destination(TerminalId source, Random& /*random*/) const override {
    return destinations_[source];
  }
  double chance(TerminalId source, TerminalId to) const override {
    return destinations_[source] == to ? 1 : 0;
  }

 private:
  std::vector<TerminalId> destinations_;
};

/// The pattern in which each source sends to destination_of(source).
template <class DestinationOf>
std::unique_ptr<Pattern> tabulate(const Topology& topology, DestinationOf destination_of) {
  std::vector<TerminalId> destinations(topology.terminals());
  for (TerminalId source = 0; source < destinations.size(); ++source)
    destinations[source] = destination_of(source);
  return std::make_unique<FixedPattern>(std::move(destinations));
}

/// Each pattern reads only its own fields. The scenario reader has checked the terminals and the weights.
struct PatternParams {
  std::uint64_t seed = 1;  // random_permutation
  std::vector<TerminalId> hotspots;
  double hotspot_share = 0.2;
  std::vector<TerminalId> map;
  unsigned dimension = 0;               // dimension_complement
  std::vector<double> hotspot_weights;  // one for each hotspot, or none for equal weights
};

}  // namespace flitwave
