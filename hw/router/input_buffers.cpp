#include "flitwave/hw/router/input_buffers.hpp"

namespace flitwave {

InputBuffers::InputBuffers(std::span<const FlitCount> depths, unsigned vcs, FlitCount shared_flits)
    : vcs_per_port_(vcs),
      vcs_(depths.size() * vcs),
      ports_(depths.size()),
      awaiting_route_(size()),
      awaiting_vc_(size()),
      awaiting_switch_(size()) {
  std::size_t slots = 0;
  for (std::size_t port = 0; port < depths.size(); ++port) {
    const FlitCount shared = depths[port] == 0 ? 0 : shared_flits;
    ports_[port] = {
        .first_slot = slots, .ring_size = depths[port] + shared, .capacity = depths[port] * vcs + shared};
    slots += std::size_t{ports_[port].ring_size} * vcs;
  }
  slots_.resize(slots);
  reset();
}

BufferUse InputBuffers::use(Port port, Cycle now) const {
  const InputPort& input = ports_[port];
  const std::uint64_t flit_cycles =
      input.departures_less_arrivals + input.count * static_cast<std::uint64_t>(now);
  return {static_cast<Cycle>(flit_cycles), input.peak, input.capacity};
}

void InputBuffers::clear_counters(Cycle now) {
  for (InputPort& input : ports_) {
    input.departures_less_arrivals = 0 - input.count * static_cast<std::uint64_t>(now);
    input.peak = input.count;
  }
}

void InputBuffers::reset() {
  auto next = vcs_.begin();
  for (std::size_t port = 0; port < ports_.size(); ++port) {
    ports_[port].count = 0;
    for (unsigned vc = 0; vc < vcs_per_port_; ++vc)
      *next++ = {.port = static_cast<Port>(port), .vc = static_cast<Vc>(vc)};
  }
  flits_ = 0;
  clear_counters(0);
  awaiting_route_.clear();
  awaiting_vc_.clear();
  awaiting_switch_.clear();
}

}  // namespace flitwave
