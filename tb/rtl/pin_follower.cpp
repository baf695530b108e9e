#include "flitwave/tb/rtl/pin_follower.hpp"

namespace flitwave {
namespace {

/// The model has broken any tie already, so the lots only repeat its choice. An offer that did not tie gets
/// the lowest lot, so that it wins if the RTL weighs it too lightly by even one.
unsigned lot_of(RouterId offer, std::span<const Candidate> candidates) {
  enum : std::uint8_t { kNotTied, kChosen, kPassedOver };
  const auto chosen = std::ranges::find_if(candidates, &Candidate::chosen);
  const auto own = std::ranges::find(candidates, offer, &Candidate::intermediate);
  if (own == candidates.end() || own->weight != chosen->weight) return kNotTied;
  return offer == chosen->intermediate ? kChosen : kPassedOver;
}

}  // namespace

Pins blank_pins(const RtlDesign& design) {
  Pins pins;
  for (std::size_t pin = 0; pin < pins.size(); ++pin)
    pins[pin] = Bits(design.pin_bits(static_cast<Pin>(pin)));
  return pins;
}

PinFollower::PinFollower(Fabric& fabric, const RtlDesign& design, std::vector<RouterId> routers)
    : fabric_(fabric), design_(design), routers_(std::move(routers)), pins_(routers_.size()) {}

void PinFollower::run_started(Window /*window*/, bool /*fixed*/) {
  edges_ = 0;
  latest_draw_ = {0, {kNoRouter, 0}};
  for (std::size_t index = 0; index < routers_.size(); ++index) {
    pins_[index].fill(blank_pins(design_));
    for (Pins& each : pins_[index])
      each[kPosition].set(0, design_.position_bits, design_.position_of(routers_[index]));
    fabric_.router(routers_[index]).add_observer(*this);
  }
}

void PinFollower::run_ended() {
  for (const RouterId router : routers_) fabric_.router(router).remove_observer(*this);
}

void PinFollower::cycle_ended(Cycle now) {
  for (std::size_t index = 0; index < routers_.size(); ++index) {
    Pins& before = pins(routers_[index], -1);
    edge(index, before, pins(routers_[index], 0), now);
    for (Bits& pin : std::span(before).subspan(kRandom)) pin.clear();
  }
  ++edges_;
}

Pins& PinFollower::pins(RouterId router, int cycles_on) {
  return pins_[std::ranges::lower_bound(routers_, router) - routers_.begin()]
              [(edges_ + cycles_on) % kCyclesKept];
}

void PinFollower::put_flit(Bits& valid, Bits& flits, Port port, Flit flit) const {
  const Packet& packet = fabric_.packets()[flit.packet];
  const unsigned first = port * design_.flit_bits();
  valid.set(port, 1, 1);
  Random data(packet.message.id, Purpose::payload, flit.index);
  for (unsigned at = 0; at < design_.data_bits; at += 64)
    flits.set(first + at, std::min(design_.data_bits - at, 64U), data.next());
  flits.set(first + design_.data_bits, 2 + design_.vc_bits,
            unsigned{flit.vc} << 2U | (flit.head() ? 2U : 0U) | (flit.tail() ? 1U : 0U));
  if (!flit.head()) return;

  const Header& header = packet.header;
  flits.set(first, design_.terminal_bits, header.destination.port);
  flits.set(first + design_.terminal_bits, design_.position_bits,
            design_.position_of(header.destination.router));
  const bool outbound = header.intermediate != kNoRouter;
  flits.set(first + design_.address_bits(), design_.header_bits() - design_.address_bits(),
            outbound ? bit(design_.position_bits) | design_.position_of(header.intermediate) : 0);
}

void PinFollower::flit_arrived(RouterId router, Port port, Flit flit) {
  Pins& wire = pins(router, -1);
  put_flit(wire[kValidIn], wire[kFlitIn], port, flit);
}

void PinFollower::credit_arrived(RouterId router, Port port, Vc vc) {
  pins(router, -1)[kCreditIn].set(port * design_.fabric.router.vcs + vc, 1, 1);
}

void PinFollower::departed(RouterId router, const Departure& departure) {
  Pins& wire = pins(router, 2);
  put_flit(wire[kValidOut], wire[kFlitOut], departure.output, departure.flit);
}

void PinFollower::switch_granted(RouterId router, std::span<const Crossing> grants) {
  for (const Crossing& grant : grants) pins(router, 1)[kCreditOut].set(grant.index, 1, 1);
}

/// Hands the RTL the random draws that the model has just made for a head from a terminal.
void PinFollower::routed(RouterId router, Crossing route, PacketSlot packet,
                         std::span<const Candidate> candidates) {
  if (route.input >= design_.terminals()) return;
  const std::pair draw(edges_, Address{router, route.input});
  const unsigned second = std::exchange(latest_draw_, draw) == draw ? 1 : 0;
  unsigned at = (route.input * RtlDesign::kDrawsPerTerminal + second) * design_.draw_bits();
  const auto append = [&, &random = pins(router, 0)[kRandom]](unsigned width, std::uint64_t value) {
    random.set(std::exchange(at, at + width), width, value);
  };
  if (design_.valiant) {
    const RouterId via =
        fabric_.packets()[packet].header.intermediate;  // already cleared if it was this router
    append(design_.position_bits, design_.position_of(via == kNoRouter ? router : via));
  }
  if (!design_.ugal || candidates.empty()) return;
  const std::span<const RouterId> drawn = fabric_.workspace().selector.offers().last(design_.random_routers);
  for (const RouterId via : drawn) append(design_.position_bits, design_.position_of(via));
  for (unsigned offer = 0; offer < design_.neighbour_offers; ++offer) {
    const Wire wire = design_.grid.output({router, static_cast<Port>(design_.terminals() + offer)});
    append(RtlDesign::kLotBits, wire.to_router() ? lot_of(wire.to.router, candidates) : 0);
  }
  for (const RouterId via : drawn) append(RtlDesign::kLotBits, lot_of(via, candidates));
}

}  // namespace flitwave
