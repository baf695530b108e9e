#include "flitwave/hw/router/input_buffers.hpp"

#include <utility>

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
    ports_[port].capacity = depths[port] * vcs + shared;
    for (Vc vc = 0; vc < vcs; ++vc) {
      vcs_[port * vcs + vc] = {.ring_size = depths[port] + shared, .port = static_cast<Port>(port), .vc = vc};
      slots += depths[port] + shared;
    }
  }
  rings_ = std::make_unique<Flit[]>(slots);
  Flit* next = rings_.get();
  for (InputVc& vc : vcs_) vc.ring = std::exchange(next, next + vc.ring_size);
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
  for (InputVc& vc : vcs_) vc = {.ring = vc.ring, .ring_size = vc.ring_size, .port = vc.port, .vc = vc.vc};
  for (InputPort& input : ports_) input.count = 0;
  flits_ = 0;
  clear_counters(0);
  awaiting_route_.clear();
  awaiting_vc_.clear();
  awaiting_switch_.clear();
}

}  // namespace flitwave
