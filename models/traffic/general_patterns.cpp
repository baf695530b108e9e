// Patterns that fit any number of terminals in any topology.
#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/traffic/patterns.hpp"

namespace flitwave {
namespace {

class Uniform final : public Pattern {
 public:
  explicit Uniform(TerminalId terminals) : terminals_(terminals) {}

  TerminalId destination(TerminalId /*source*/, Random& random) const override {
    return random.below(terminals_);
  }
  double chance(TerminalId /*source*/, TerminalId /*to*/) const override { return 1.0 / terminals_; }

 private:
  TerminalId terminals_;
};

/// A share of the packets goes to the hotspots, and the rest to all terminals, hotspots included.
class Hotspot final : public Pattern {
 public:
  Hotspot(TerminalId terminals, std::vector<TerminalId> hotspots, double share)
      : background_(terminals), hotspots_(std::move(hotspots)), share_(share) {
    std::ranges::sort(hotspots_);
  }

  TerminalId destination(TerminalId source, Random& random) const override {
    if (random.unit() >= share_) return background_.destination(source, random);
    return hotspots_[random.below(static_cast<std::uint32_t>(hotspots_.size()))];
  }

  double chance(TerminalId source, TerminalId to) const override {
    const auto [first, last] = std::equal_range(hotspots_.begin(), hotspots_.end(), to);
    const double hot = static_cast<double>(last - first) / static_cast<double>(hotspots_.size());
    return share_ * hot + (1 - share_) * background_.chance(source, to);
  }

 private:
  Uniform background_;
  std::vector<TerminalId> hotspots_;
  double share_;
};

void require_terminals(const char* parameter, const std::vector<TerminalId>& ids, const Topology& topology) {
  for (const TerminalId id : ids) {
    if (id < topology.terminals()) continue;
    throw ParameterError(
        parameter, fmt::format("expected a terminal from 0 to {}, found {}", topology.terminals() - 1, id));
  }
}

}  // namespace

std::unique_ptr<Pattern> make_uniform(const Topology& topology, const PatternParams& /*params*/) {
  return std::make_unique<Uniform>(topology.terminals());
}

std::unique_ptr<Pattern> make_hotspot(const Topology& topology, const PatternParams& params) {
  if (params.hotspots.empty()) throw ParameterError("hotspots", "expected at least one terminal");
  require_terminals("hotspots", params.hotspots, topology);
  return std::make_unique<Hotspot>(topology.terminals(), params.hotspots, params.hotspot_share);
}

std::unique_ptr<Pattern> make_random_permutation(const Topology& topology, const PatternParams& params) {
  std::vector<TerminalId> destinations(topology.terminals());
  std::iota(destinations.begin(), destinations.end(), 0);
  Random random(params.seed, Purpose::permutation, 0);
  for (TerminalId left = topology.terminals(); left > 1; --left) {  // std::shuffle differs between libraries
    std::swap(destinations[left - 1], destinations[random.below(left)]);
  }
  return std::make_unique<FixedPattern>(std::move(destinations));
}

std::unique_ptr<Pattern> make_map(const Topology& topology, const PatternParams& params) {
  if (params.map.size() != topology.terminals()) {
    throw ParameterError("map", fmt::format("expected a destination for each of the {} terminals, found {}",
                                            topology.terminals(), params.map.size()));
  }
  require_terminals("map", params.map, topology);
  return std::make_unique<FixedPattern>(params.map);
}

}  // namespace flitwave
