#include "flitwave/hw/router/input_buffers.hpp"

#include <utility>

namespace flitwave {

InputBuffers::InputBuffers(std::span<const FlitCount> depths, unsigned vcs, FlitCount shared_flits)
    : vcs_per_port_(static_cast<std::uint16_t>(vcs)),
      port_count_(static_cast<Port>(depths.size())),
      vcs_(fixed_array<InputVc>(size())),
      ports_(fixed_array<InputPort>(port_count_)),
      work_{WorkSet(size()), WorkSet(size()), WorkSet(size())} {
  std::size_t slots = 0;
  for (std::size_t port = 0; port < depths.size(); ++port) {
    const FlitCount shared = depths[port] == 0 ? 0 : shared_flits;
    ports_[port].capacity = depths[port] * vcs + shared;
    for (Vc vc = 0; vc < vcs_per_port_; ++vc) {
      vcs_[port * vcs + vc] = {.ring_size = depths[port] + shared, .port = static_cast<Port>(port), .vc = vc};
      slots += depths[port] + shared;
    }
  }
  rings_ = fixed_array<Flit>(slots);
  mean_ring_size_ = slots / size();
  Flit* next = rings_.get();
  for (InputVc& vc : std::span(vcs_.get(), size())) vc.ring = std::exchange(next, next + vc.ring_size);
}

BufferUse InputBuffers::use(Port port, Cycle now) const {
  const InputPort& input = ports_[port];
  const std::uint64_t flit_cycles =
      input.departures_less_arrivals + input.count * static_cast<std::uint64_t>(now);
  return {static_cast<Cycle>(flit_cycles), input.peak, input.capacity};
}

void InputBuffers::clear_counters(Cycle now) {
  for (InputPort& input : std::span(ports_.get(), port_count_)) {
    input.departures_less_arrivals = 0 - input.count * static_cast<std::uint64_t>(now);
    input.peak = input.count;
  }
}

void InputBuffers::reset() {
  for (InputVc& vc : std::span(vcs_.get(), size()))
    vc = {.ring = vc.ring, .ring_size = vc.ring_size, .port = vc.port, .vc = vc.vc};
  for (InputPort& input : std::span(ports_.get(), port_count_)) input.count = 0;
  flits_ = 0;
  clear_counters(0);
  for (WorkSet& work : work_) work.clear();
}

}  // namespace flitwave
