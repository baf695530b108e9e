// Patterns that fit any number of terminals in any topology.
#include <algorithm>

#include <fmt/format.h>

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

/// A share of the packets goes to the hotspots, by weight. The rest is uniform over all terminals.
class Hotspot final : public Pattern {
 public:
  Hotspot(TerminalId terminals, const PatternParams& params)
      : background_(terminals), share_(params.hotspot_share) {
    for (std::size_t at = 0; at < params.hotspots.size(); ++at)
      spots_.push_back(
          {params.hotspots[at], params.hotspot_weights.empty() ? 1 : params.hotspot_weights[at]});
    std::ranges::stable_sort(spots_, {}, &Spot::terminal);
    for (Spot& spot : spots_) spot.weight_so_far = total_weight_ += spot.weight;
  }

  TerminalId destination(TerminalId source, Random& random) const override {
    if (random.unit() >= share_) return background_.destination(source, random);
    const double drawn = random.unit() * total_weight_;
    return std::ranges::upper_bound(spots_.begin(), spots_.end() - 1, drawn, {}, &Spot::weight_so_far)
        ->terminal;
  }

  double chance(TerminalId source, TerminalId to) const override {
    double weight = 0;
    for (const Spot& spot : std::ranges::equal_range(spots_, to, {}, &Spot::terminal)) weight += spot.weight;
    return share_ * (weight / total_weight_) + (1 - share_) * background_.chance(source, to);
  }

 private:
  struct Spot {
    TerminalId terminal;
    double weight;
    double weight_so_far = 0;  // of this hotspot and those before it
  };

  Uniform background_;
  std::vector<Spot> spots_;  // by terminal
  double total_weight_ = 0;
  double share_;
};

}  // namespace

std::unique_ptr<Pattern> make_uniform(const Topology& topology, const PatternParams& /*params*/) {
  return std::make_unique<Uniform>(topology.terminals());
}

std::unique_ptr<Pattern> make_hotspot(const Topology& topology, const PatternParams& params) {
  if (params.hotspots.empty()) throw ParameterError("hotspots", "expected at least one terminal");
  return std::make_unique<Hotspot>(topology.terminals(), params);
}

std::unique_ptr<Pattern> make_random_permutation(const Topology& topology, const PatternParams& params) {
  std::vector<TerminalId> destinations = id_range(0, topology.terminals());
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
  return std::make_unique<FixedPattern>(params.map);
}

}  // namespace flitwave
