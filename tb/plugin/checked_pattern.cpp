#include <cmath>

#include <fmt/format.h>

#include "flitwave/tb/plugin/checked.hpp"

namespace flitwave {
namespace {

class CheckedPattern final : public Pattern {
 public:
  CheckedPattern(std::unique_ptr<Pattern> inner, Culprit culprit, TerminalId terminals)
      : inner_(std::move(inner)), culprit_(std::move(culprit)), terminals_(terminals) {
    constexpr TerminalId kMostPairsTried = 1U << 20U;
    const TerminalId tried = std::clamp(kMostPairsTried / terminals, 1U, terminals);
    for (TerminalId source = 0; source < tried; ++source) try_out(source);
  }

  TerminalId destination(TerminalId source, Random& random) const override {
    const TerminalId to = culprit_.guard([&] { return inner_->destination(source, random); });
    if (to < terminals_) return to;
    culprit_.fail(
        fmt::format("sent from terminal {} to terminal {}, but the last is {}", source, to, terminals_ - 1));
  }

  double chance(TerminalId source, TerminalId to) const override {
    const double chance = culprit_.guard([&] { return inner_->chance(source, to); });
    if (chance >= 0 && chance <= 1 + kRounding) return chance;
    culprit_.fail(fmt::format("gave terminal {} a chance of {} to send to {}", source, chance, to));
  }

 private:
  static constexpr double kRounding = 1e-4;

  /// The analysis takes the chances on trust, so wrong ones would give wrong bounds in silence.
  void try_out(TerminalId source) const {
    Random random(1, Purpose::destinations, source);
    const TerminalId drawn = destination(source, random);
    if (chance(source, drawn) == 0)
      culprit_.fail(fmt::format("sent from terminal {} to {}, but gives that no chance", source, drawn));
    double total = 0;
    for (TerminalId to = 0; to < terminals_; ++to) total += chance(source, to);
    if (std::abs(total - 1) > kRounding)
      culprit_.fail(fmt::format("gave terminal {} chances that add up to {:g}, not to 1", source, total));
  }

  std::unique_ptr<Pattern> inner_;
  Culprit culprit_;
  TerminalId terminals_;
};

}  // namespace

std::unique_ptr<Pattern> make_checked(const PluginRow<MakePluginPattern>& row, const PluginSettings& settings,
                                      const Topology& topology) {
  return std::make_unique<CheckedPattern>(row.culprit.build([&] { return row.make(topology, settings); }),
                                          row.culprit, topology.terminals());
}

}  // namespace flitwave
