#include "flitwave/hw/router/input_buffers.hpp"

#include <utility>

namespace flitwave {

InputBuffers::InputBuffers(std::span<const FlitCount> depths, unsigned vcs, FlitCount shared_flits)
    : work_(depths.size() * vcs),
      vcs_(fixed_array<InputVc>(depths.size() * vcs)),
      ports_(fixed_array<InputPort>(depths.size())),
      vcs_per_port_(static_cast<std::uint16_t>(vcs)),
      port_count_(static_cast<Port>(depths.size())) {
  std::size_t slots = 0;
  for (std::size_t port = 0; port < depths.size(); ++port) {
    const FlitCount shared = depths[port] == 0 ? 0 : shared_flits;
    ports_[port].capacity = depths[port] * vcs + shared;
    for (Vc vc = 0; vc < vcs_per_port_; ++vc) {
      InputVc& each = vcs_[port * vcs + vc];
      each = {{.input = static_cast<Port>(port), .vc = vc, .index = index_of(static_cast<Port>(port), vc)},
              {}};
      each.port = &ports_[port];
      each.ring_size = depths[port] + shared;
      slots += depths[port] + shared;
    }
  }
  rings_ = fixed_array<Flit>(slots);
  Flit* next = rings_.get();
  for (InputVc& vc : std::span(vcs_.get(), size())) vc.ring = std::exchange(next, next + vc.ring_size);
}

BufferUse InputBuffers::use(Port port, Cycle now) const {
  const InputPort& input = ports_[port];
  const std::uint64_t flit_cycles =
      input.departures_less_arrivals + input.count * static_cast<std::uint64_t>(now);
  return {static_cast<Cycle>(flit_cycles), input.peak, input.capacity, input.count};
}

void InputBuffers::clear_counters(Cycle now) {
  for (InputPort& input : std::span(ports_.get(), port_count_)) {
    input.departures_less_arrivals = 0 - input.count * static_cast<std::uint64_t>(now);
    input.peak = input.count;
  }
}

void InputBuffers::reset() {
  for (InputVc& vc : std::span(vcs_.get(), size())) {
    vc.state = VcState::idle;
    vc.front = vc.count = 0;
    vc.ready_at = 0;
  }
  for (InputPort& input : std::span(ports_.get(), port_count_)) input.count = 0;

  clear_counters(0);
  work_.clear();
}

}  // namespace flitwave
