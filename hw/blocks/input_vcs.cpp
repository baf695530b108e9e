#include "flitwave/hw/blocks/input_vcs.hpp"

#include <utility>

namespace flitwave {

InputVcs::InputVcs(std::span<const FlitCount> depths, unsigned vcs, FlitCount shared_flits)
    : vcs_(fixed_array<InputVc>(depths.size() * vcs)),
      ports_(fixed_array<InputPort>(depths.size())),
      vcs_per_port_(static_cast<std::uint16_t>(vcs)),
      port_count_(static_cast<Port>(depths.size())) {
  std::size_t slots = 0;
  for (Port port = 0; port < port_count_; ++port) {
    const FlitCount shared = depths[port] == 0 ? 0 : shared_flits;
    ports_[port].capacity = depths[port] * vcs + shared;
    for (Vc vc = 0; vc < vcs_per_port_; ++vc) {
      InputVc& each = vcs_[index_of(port, vc)];
      each.crossing_ = {.input = port, .vc = vc, .index = index_of(port, vc)};
      each.port_ = &ports_[port];
      each.ring_size_ = depths[port] + shared;  // any one VC may borrow the whole pool
      slots += each.ring_size_;
    }
  }
  rings_ = fixed_array<Flit>(slots);
  Flit* next = rings_.get();
  for (InputVc& vc : std::span(vcs_.get(), size())) vc.ring_ = std::exchange(next, next + vc.ring_size_);
}

void InputVcs::connect(Port port, FlitReceiver* owner, CreditPort upstream) {
  ports_[port].owner = owner;
  ports_[port].upstream = upstream;
}

void InputVcs::clear_counters(Cycle now) {
  for (InputPort& input : std::span(ports_.get(), port_count_)) input.held.clear(now);
}

void InputVcs::reset() {
  for (InputVc& vc : std::span(vcs_.get(), size())) {
    vc.state_ = VcState::idle;
    vc.front_ = vc.count_ = 0;
    vc.ready_at_ = 0;
  }
  for (InputPort& input : std::span(ports_.get(), port_count_)) input.held = {};
}

}  // namespace flitwave
