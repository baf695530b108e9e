#include "flitwave/hw/blocks/input_vcs.hpp"

namespace flitwave {

InputVcs::InputVcs(std::span<const FlitCount> depths, unsigned vcs, FlitCount shared_flits, FlitPool& flits)
    : vcs_(fixed_array<InputVc>(depths.size() * vcs)),
      ports_(fixed_array<InputPort>(depths.size())),
      flits_(flits),
      vcs_per_port_(static_cast<std::uint16_t>(vcs)),
      port_count_(static_cast<Port>(depths.size())),
      counted_again_((vcs - 1) * shared_flits) {
  for (Port port = 0; port < port_count_; ++port) {
    ports_[port].vcs = &vcs_[index_of(port, 0)];
    ports_[port].vc_capacity = depths[port] == 0 ? 0 : depths[port] + shared_flits;
    for (Vc vc = 0; vc < vcs_per_port_; ++vc)
      vcs_[index_of(port, vc)].crossing_ = {.input = port, .vc = vc, .index = index_of(port, vc)};
  }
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
    for (; vc.count_ > 0; --vc.count_) vc.front_ = flits_.remove(vc.front_);
    vc.state_ = VcState::idle;
    vc.ready_at_ = 0;
  }
  for (InputPort& input : std::span(ports_.get(), port_count_)) input.held = {};
}

}  // namespace flitwave
