#include "flitwave/hw/blocks/input_vcs.hpp"

namespace flitwave {

InputVcs::InputVcs(std::span<const FlitCount> depths, unsigned vcs, FlitCount shared_flits,
                   QueuePool<InputFlit>& pool)
    : vcs_(fixed_array<InputVc>(depths.size() * vcs)),
      ports_(fixed_array<InputPort>(depths.size())),
      pool_(pool),
      shared_{shared_flits, static_cast<std::uint16_t>(vcs)},
      port_count_(static_cast<Port>(depths.size())) {
  for (Port port = 0; port < port_count_; ++port) {
    ports_[port].vcs = &vcs_[index_of(port, 0)];
    ports_[port].depth = depths[port];
    for (Vc vc = 0; vc < shared_.vcs; ++vc)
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
    pool_.clear(vc.queue_);
    vc.state_ = VcState::idle;
    vc.ready_at_ = 0;
  }
  for (InputPort& input : std::span(ports_.get(), port_count_)) input.held = {};
}

}  // namespace flitwave
