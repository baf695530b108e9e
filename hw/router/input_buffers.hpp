// The input buffers: a flit queue and a state machine for each VC of each port.
//
//   idle --head at the front is routed--> routed --wins an output VC--> active --tail leaves--> idle
//
// A flit can be used in the cycle of its arrival.
#pragma once

#include <cstdint>
#include <span>

#include "flitwave/hw/link/taps.hpp"
#include "flitwave/hw/router/contention.hpp"
#include "flitwave/hw/router/work_sets.hpp"
#include "flitwave/models/core/fixed_array.hpp"

namespace flitwave {

/// A way through the crossbar: from one input VC to an output port.
struct alignas(8) Crossing {
  Port input = 0;
  Port output = 0;
  Vc vc = 0;
  VcIndex index = 0;  // of the input and the VC together
};

struct alignas(kCacheLine) InputVc : Crossing {
  VcMask allowed = 0;  // the output VCs that the route permits
  Cycle ready_at = 0;  // when the latest stage is through with the head
  Flit* ring = nullptr;
  CreditCount* credits = nullptr;  // of the output VC, while it is active
  std::uint64_t port_bits = 0;     // as Contention takes them
  FlitCount ring_size = 0;
  FlitCount front = 0;
  FlitCount count = 0;
  Vc output_vc = 0;
  VcState state = VcState::idle;
};
static_assert(sizeof(InputVc) == kCacheLine);

/// One port's buffer use since its counters were last cleared.
struct BufferUse {
  Cycle flit_cycles = 0;
  FlitCount peak = 0;
  FlitCount capacity = 0;
};

class InputBuffers {
 public:
  /// `depths` gives each port's own flits per VC, 0 if it is unconnected; its VCs share `shared_flits` more.
  InputBuffers(std::span<const FlitCount> depths, unsigned vcs, FlitCount shared_flits);

  unsigned size() const { return port_count_ * vcs_per_port_; }
  VcIndex index_of(Port port, Vc vc) const { return static_cast<VcIndex>(port * vcs_per_port_ + vc); }
  const InputVc& operator[](std::size_t index) const { return vcs_[index]; }
  const Flit& front(const InputVc& vc) const { return vc.ring[vc.front]; }
  const WorkSets& work() const { return work_; }

  /// Where a port's credits go.
  CreditTap& upstream(Port port) { return ports_[port].upstream; }

  /// False if there is no room, which a sender that keeps to its credits never finds.
  template <Width kWidth = Width::any>
  [[nodiscard]] bool push(Port port, const Flit& flit, Cycle now) {
    if (flit.vc >= vcs_per_port_) return false;
    const std::size_t index = std::size_t{port} * vcs_per_port_ + flit.vc;
    InputVc& vc = vcs_[index];
    InputPort& input = ports_[port];
    const FlitCount count = vc.count;
    const FlitCount held = input.count + 1;
    if (count == vc.ring_size || held > input.capacity) return false;
    vc.ring[wrap(vc, vc.front + count)] = flit;
    vc.count = count + 1;
    work_.insert<kWidth>(index, vc.state);
    input.count = held;
    input.peak = std::max(input.peak, held);
    input.departures_less_arrivals -= static_cast<std::uint64_t>(now);
    return true;
  }

  void set_route(std::size_t index, Port output, VcMask allowed, Cycle now, Delay stage) {
    InputVc& vc = vcs_[index];
    vc.state = VcState::routed;
    vc.output = output;
    vc.port_bits = Contention::bits_of(vc.input, output);
    vc.allowed = allowed;
    vc.ready_at = now + stage;
    work_.move(index, VcState::idle, VcState::routed, stage > 0);
  }

  void set_output_vc(std::size_t index, Vc output_vc, CreditCount& credits, Cycle now, Delay stage) {
    InputVc& vc = vcs_[index];
    vc.state = VcState::active;
    vc.output_vc = output_vc;
    vc.credits = &credits;
    vc.ready_at = now + stage;
    work_.move(index, VcState::routed, VcState::active, stage > 0);
  }

  /// The flit stays readable until the next push.
  template <Width kWidth = Width::any>
  const Flit& pop(const Crossing& from, Cycle now) {
    InputVc& vc = vcs_[from.index];
    InputPort& input = ports_[from.input];
    const Flit& flit = front(vc);
    const VcState state = flit.tail() ? VcState::idle : VcState::active;
    const FlitCount left = vc.count - 1;
    const FlitCount next = vc.front + 1;
    vc.front =
        ((left == 0) | (next == vc.ring_size)) ? 0 : next;  // restarting keeps a deep ring in the cache
    vc.count = left;
    vc.state = state;
    work_.move_or_erase<kWidth>(from.index, VcState::active, state, left != 0);
    --input.count;
    input.departures_less_arrivals += static_cast<std::uint64_t>(now + 1);
    return flit;
  }

  /// Returns whether any flit is left.
  template <Width kWidth = Width::any>
  bool end_cycle() {
    return work_.end_cycle<kWidth>();
  }

  /// These start loading what `push` or `pop` will touch. The ring's address is a guess, which is right where
  /// all rings are alike.
  void expect_vc(std::size_t index) const {
    prefetch(&vcs_[index]);
    prefetch(rings_.get() + index * mean_ring_size_);
  }

  void expect_port(Port port) const { prefetch(&ports_[port]); }

  void expect(Port port, const Flit& flit) const {
    expect_vc(std::size_t{port} * vcs_per_port_ + std::min<unsigned>(flit.vc, vcs_per_port_ - 1));
    expect_port(port);
  }

  /// Visits three VCs, without a branch: those that hold a flit, which are seldom more, and else the first.
  template <class Visit>
  void for_a_few_busy(Visit visit) const {
    std::uint64_t busy = work_.few();
    for (int count = 0; count < 3; ++count, busy &= busy - 1) visit(lowest_bit(busy) % 64);
  }

  /// Covers the cycles before `now`. A flit counts from the cycle it arrives to the cycle it leaves.
  BufferUse use(Port port, Cycle now) const;
  void clear_counters(Cycle now);
  void reset();

 private:
  struct alignas(kCacheLine) InputPort {
    std::uint64_t departures_less_arrivals = 0;  // sums of cycles, modulo 2^64
    FlitCount capacity = 0;                      // of all VCs together
    FlitCount count = 0;
    FlitCount peak = 0;
    CreditTap upstream;
  };

  static FlitCount wrap(const InputVc& vc, FlitCount place) { return std::min(place, place - vc.ring_size); }

  WorkSets work_;
  FixedArray<InputVc> vcs_;
  FixedArray<InputPort> ports_;
  FixedArray<Flit> rings_;
  std::uint32_t mean_ring_size_ = 0;
  std::uint16_t vcs_per_port_;
  Port port_count_;
};

}  // namespace flitwave
