#include "flitwave/tb/cost/activity.hpp"

#include <bit>
#include <numeric>

#include <fmt/format.h>

#include "flitwave/tb/cost/gate_simulator.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/rtl/pin_follower.hpp"

namespace flitwave {
namespace {

using Word = GateSimulator::Word;

/// All the routers of a small fabric, or else a random sample: even spacing could follow a mesh's edge.
std::vector<RouterId> sampled_routers(RouterId routers) {
  constexpr RouterId kLanes = 64;
  std::vector<RouterId> sample;
  Random random(0, Purpose::wiring, 0);
  for (RouterId id = 0; id < routers; ++id) {
    if (random.below(routers - id) < kLanes - sample.size()) sample.push_back(id);
  }
  return sample;
}

/// The clock's energy is that of its one net, so a gate in the clock would go uncounted.
void require_one_clock_net(const Netlist& netlist) {
  const Net clock = netlist.nets.at("clk_i");
  const auto is_clock = [clock](const auto& pin) { return pin.second == clock; };
  for (const Netlist::Cell& cell : netlist.cells) {
    if ((cell.type->find("ff") != nullptr) != std::ranges::any_of(cell.pins, is_clock))
      throw InputError("the Liberty file has no flip-flop that Yosys can use on a rising edge");
  }
}

class ToggleCounter final : public PinFollower {
 public:
  ToggleCounter(Fabric& fabric, const RtlDesign& design, const Netlist& netlist)
      : PinFollower(fabric, design, sampled_routers(design.grid.routers())),
        netlist_(netlist),
        gates_(netlist),
        previous_(netlist.nets.size()),
        toggles_(netlist.nets.size()),
        lanes_(bit_range(0, routers_.size())) {
    require_one_clock_net(netlist);
    for (std::size_t pin = 0; pin < kPinNames.size(); ++pin) {
      const unsigned bits = design.pin_bits(static_cast<Pin>(pin));
      words_[pin].resize(bits);
      for (unsigned at = 0; at < bits; ++at)
        nets_[pin].push_back(netlist.find(bits == 1 ? std::string(kPinNames[pin])
                                                    : fmt::format("{}[{}]", kPinNames[pin], at)));
    }
  }

  Energy energy() const {
    if (difference_) throw InputError(*difference_);
    const double clock_edges = 2.0 * static_cast<double>(cycles_) * static_cast<double>(routers_.size());
    return {routers_.size(), cycles_, flit_hops_, clock_edges * netlist_.toggle_pj[netlist_.nets.at("clk_i")],
            std::inner_product(toggles_.begin(), toggles_.end(), netlist_.toggle_pj.begin(), 0.0)};
  }

 private:
  static constexpr Cycle kLongestWarmUp = 2000;
  static constexpr Cycle kEnoughCycles = 2000;
  static constexpr std::uint64_t kEnoughHops = 1000;

  void run_started(Window window, bool fixed) override {
    PinFollower::run_started(window, fixed);
    from_ = std::min(window.from, kLongestWarmUp);
    until_ = window.until;
  }

  /// The gates settle on a cycle's inputs, so it is the cycle before the edge that is checked and counted.
  void edge(std::size_t lane, const Pins& before, const Pins& /*after*/, Cycle /*now*/) override {
    for (std::size_t pin = 0; pin < before.size(); ++pin) {
      std::vector<Word>& words = words_[pin];
      for (unsigned first = 0; first < words.size(); first += 64)
        for_each_bit(before[pin].get(first, 64), [&](unsigned at) { words[first + at] |= bit(lane); });
    }
  }

  void cycle_ended(Cycle now) override {
    for (std::vector<Word>& words : words_) std::ranges::fill(words, 0);
    PinFollower::cycle_ended(now);
    gates_.set(netlist_.nets.at("rst_i"), now == 0 ? lanes_ : 0);
    for (std::size_t pin = 0; pin < kValidOut; ++pin) {
      for (std::size_t at = 0; at < nets_[pin].size(); ++at) {
        if (nets_[pin][at]) gates_.set(*nets_[pin][at], words_[pin][at]);
      }
    }
    gates_.settle();
    if (now > 0) check_outputs(now - 1);
    count(now > from_);
    cycles_ = std::max<Cycle>(now - from_, 0);
    gates_.clock();
  }

  void check_outputs(Cycle cycle) {
    for (const Pin pin : {kValidOut, kFlitOut, kCreditOut}) {
      for (std::size_t at = 0; at < nets_[pin].size() && !difference_; ++at) {
        const Word matters = pin == kFlitOut ? words_[kValidOut][at / design_.flit_bits()] : lanes_;
        const Word wrong = (gates_.get(nets_[pin][at].value()) ^ words_[pin][at]) & matters;
        if (wrong == 0) continue;
        difference_ = fmt::format(
            "the synthesized router differs from the model in {}[{}], at router {} in cycle {}; "
            "Yosys or the Liberty file is at fault",
            kPinNames[pin], at, routers_[lowest_bit(wrong)], cycle);
      }
    }
  }

  void count(bool measuring) {
    for (Net net = 0; net < toggles_.size(); ++net) {
      const Word value = gates_.get(net);
      const Word changed = (std::exchange(previous_[net], value) ^ value) & lanes_;
      if (measuring && changed != 0) toggles_[net] += std::popcount(changed);
    }
    for (const Word valid : words_[kValidOut]) flit_hops_ += measuring ? std::popcount(valid) : 0;
  }

  bool wants_to_stop(Cycle next) override {
    return difference_ || next > until_ || (cycles_ >= kEnoughCycles && flit_hops_ >= kEnoughHops);
  }

  const Netlist& netlist_;
  GateSimulator gates_;
  std::array<std::vector<std::optional<Net>>, kPinNames.size()> nets_;  // for each bit of each pin
  std::array<std::vector<Word>, kPinNames.size()> words_;               // and what the model has there
  std::vector<Word> previous_;
  std::vector<double> toggles_;
  Word lanes_;
  Cycle from_ = 0;
  Cycle until_ = kNever;
  Cycle cycles_ = 0;
  std::uint64_t flit_hops_ = 0;
  std::optional<std::string> difference_;
};

}  // namespace

Energy measure_energy(const RtlDesign& design, const Netlist& netlist, Simulation& simulation) {
  ToggleCounter counter(simulation.fabric(), design, netlist);
  const Results results = simulation.run(std::array<Watcher*, 1>{&counter});
  return results.hardware_failed() ? Energy{.status = results.status} : counter.energy();
}

}  // namespace flitwave
