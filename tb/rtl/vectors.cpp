#include "flitwave/tb/rtl/vectors.hpp"

#include <fmt/format.h>

#include "flitwave/tb/rtl/pin_follower.hpp"

namespace flitwave {
namespace {

class VectorWriter final : public PinFollower {
 public:
  VectorWriter(Fabric& fabric, const RtlDesign& design)
      : PinFollower(fabric, design, id_range(0, design.grid.routers())) {}

  Vectors vectors;

 private:
  static constexpr Cycle kEnoughCycles = 2000;
  static constexpr std::uint64_t kEnoughFlits = 100;
  static constexpr std::size_t kMostBytes = std::size_t{16} << 20U;

  void edge(std::size_t router, const Pins& before, const Pins& after, Cycle /*now*/) override {
    const unsigned draws = RtlDesign::kDrawsPerTerminal * design_.draw_bits();
    const unsigned vcs = design_.fabric.router.vcs;
    for (unsigned port = 0; port < design_.terminals(); ++port) {
      const auto add = [&](char kind, const Bits& pin, unsigned width) {
        vectors.text += fmt::format("{} {} {}\n", kind, router * design_.terminals() + port,
                                    pin.hex(port * width, width));
      };
      if (!before[kRandom].same(none_[kRandom], port * draws, draws)) add('r', before[kRandom], draws);
      if (before[kValidIn].get(port, 1) != 0) add('f', before[kFlitIn], design_.flit_bits());
      if (before[kCreditIn].get(port * vcs, vcs) != 0) add('c', before[kCreditIn], vcs);
      if (after[kValidOut].get(port, 1) != 0) add('F', after[kFlitOut], design_.flit_bits());
      if (after[kCreditOut].get(port * vcs, vcs) != 0) add('C', after[kCreditOut], vcs);
      vectors.flits += after[kValidOut].get(port, 1);
    }
  }

  void cycle_ended(Cycle now) override {
    PinFollower::cycle_ended(now);
    vectors.text += fmt::format("e {} 0\n", now);
    ++vectors.cycles;
  }

  bool wants_to_stop(Cycle /*next*/) override {
    return (vectors.cycles >= kEnoughCycles && vectors.flits >= kEnoughFlits) ||
           vectors.text.size() > kMostBytes;
  }

  const Pins none_ = blank_pins(design_);
};

}  // namespace

Vectors record_vectors(const RtlDesign& design, Simulation& simulation) {
  VectorWriter writer(simulation.fabric(), design);
  simulation.run(std::array<Watcher*, 1>{&writer});
  return std::move(writer.vectors);
}

}  // namespace flitwave
