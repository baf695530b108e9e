// The input buffers: a flit queue and a state machine for each VC of each port.
//
//   idle --head at the front is routed--> routed --wins an output VC--> active --tail leaves--> idle
//
// A flit can be used in the cycle of its arrival.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "flitwave/hw/router/input_vc.hpp"
#include "flitwave/hw/router/work_sets.hpp"

namespace flitwave {

/// One port's buffer use since its counters were last cleared.
struct BufferUse {
  Cycle flit_cycles = 0;
  FlitCount peak = 0;
  FlitCount capacity = 0;
  FlitCount held = 0;  // now
};

class InputBuffers {
 public:
  /// `depths` gives each port's own flits per VC, 0 if it is unconnected; its VCs share `shared_flits` more.
  InputBuffers(std::span<const FlitCount> depths, unsigned vcs, FlitCount shared_flits);

  unsigned size() const { return port_count_ * vcs_per_port_; }
  VcIndex index_of(Port port, Vc vc) const { return static_cast<VcIndex>(port * vcs_per_port_ + vc); }
  const InputVc& operator[](std::size_t index) const { return vcs_[index]; }
  InputVc& operator[](std::size_t index) { return vcs_[index]; }

  InputPort& port(Port port) { return ports_[port]; }
  const WorkSets& work() const { return work_; }
  WorkSets& work() { return work_; }

  /// False if there is no room, which a sender that keeps to its credits never finds.
  template <Width kWidth = Width::any>
  [[nodiscard]] bool push(InputVc& vc, const Flit& flit, Cycle now) {
    InputPort& port = *vc.port;
    const FlitCount count = vc.count;
    const FlitCount held = port.count + 1;
    if (count == vc.ring_size || held > port.capacity) [[unlikely]] {
      return false;
    }
    const FlitCount place = vc.front + count;
    vc.ring[std::min(place, place - vc.ring_size)] = flit;  // unsigned, so the lesser is in the ring
    vc.count = count + 1;
    work_.flit_came<kWidth>(vc.index);
    port.count = held;
    port.peak = std::max(port.peak, held);
    port.departures_less_arrivals -= static_cast<std::uint64_t>(now);
    return true;
  }

  template <Width kWidth = Width::any>
  void set_route(InputVc& vc, Port output, VcMask allowed, Cycle now, Delay stage) {
    work_.got_route<kWidth>(vc.index, stage > 0);
    vc.state = VcState::routed;
    vc.output = output;
    vc.allowed = allowed;
    vc.ready_at = now + stage;
  }

  template <Width kWidth = Width::any>
  void set_output_vc(InputVc& vc, Vc output_vc, OutputVc& to, Cycle now, Delay stage) {
    work_.got_output_vc<kWidth>(vc.index, stage > 0);
    work_.doubt_if<kWidth>(vc.index, to.credits <= 0);
    if (stage > 1) work_.doubt_if<kWidth>(vc.index, true);  // a rest lasts only one cycle
    vc.state = VcState::active;
    vc.output_vc = output_vc;
    vc.to = &to;
    vc.ready_at = now + stage;
  }

  /// Drops the flit at the front, for which the credit downstream has been spent.
  template <Width kWidth = Width::any>
  void pop(InputVc& vc, bool was_tail, Cycle now) {
    const bool was_last = --vc.count == 0;
    work_.flit_left<kWidth>(vc.index, was_last, was_tail);
    work_.doubt_if<kWidth>(vc.index, vc.to->credits <= 0);
    FlitCount next = vc.front + 1;
    if (next == vc.ring_size) [[unlikely]] {
      next = 0;
    }
    vc.front = value_if(!was_last, next);  // restarting keeps a deep ring in the cache
    vc.state = was_tail ? VcState::idle : VcState::active;
    --vc.port->count;
    vc.port->departures_less_arrivals += static_cast<std::uint64_t>(now + 1);
  }

  /// Returns whether any flit is left.
  template <Width kWidth = Width::any>
  bool end_cycle() {
    return work_.end_cycle<kWidth>();
  }

  /// Visits two VCs, without a branch: the last and the first that hold a flit, as there are seldom more.
  template <class Visit>
  void for_a_few_busy(Visit visit) const {
    const std::uint64_t busy = work_.few();
    visit(vcs_[highest_bit(busy | 1U)]);
    visit(vcs_[lowest_bit(busy) % 64]);
  }

  /// Covers the cycles before `now`. A flit counts from the cycle it arrives to the cycle it leaves.
  BufferUse use(Port port, Cycle now) const;
  void clear_counters(Cycle now);
  void reset();

 private:
  WorkSets work_;
  FixedArray<InputVc> vcs_;
  FixedArray<InputPort> ports_;
  FixedArray<Flit> rings_;
  std::uint16_t vcs_per_port_;
  Port port_count_;
};

}  // namespace flitwave
