// Patterns that act on a dragonfly's groups.
#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/topology/dragonfly.hpp"
#include "flitwave/models/traffic/patterns.hpp"

namespace flitwave {
namespace {

/// Uniform over the next group, so minimal paths all want the few links between the two.
class NextGroup final : public Pattern {
 public:
  NextGroup(TerminalId terminals, unsigned groups) : groups_(groups), size_(terminals / groups) {}

  TerminalId destination(TerminalId source, Random& random) const override {
    return next_group(source) * size_ + random.below(size_);
  }

  double chance(TerminalId source, TerminalId to) const override {
    return to / size_ == next_group(source) ? 1.0 / size_ : 0;
  }

 private:
  unsigned next_group(TerminalId source) const { return (source / size_ + 1) % groups_; }

  unsigned groups_;
  TerminalId size_;
};

}  // namespace

std::unique_ptr<Pattern> make_next_group(const Topology& topology, const PatternParams& /*params*/) {
  const auto* dragonfly = dynamic_cast<const Dragonfly*>(&topology);
  if (dragonfly == nullptr)
    throw ParameterError("pattern", "this pattern needs a dragonfly, not the " + topology.description());
  return std::make_unique<NextGroup>(topology.terminals(), dragonfly->groups());
}

}  // namespace flitwave
