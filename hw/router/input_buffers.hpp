// The input buffers: a flit queue and a state machine for each VC of each port.
//
//   idle --head at the front is routed--> routed --wins an output VC--> active --tail leaves--> idle
//
// A flit can be used in the cycle of its arrival.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "flitwave/hw/link/flit.hpp"
#include "flitwave/hw/router/work_set.hpp"
#include "flitwave/models/core/fixed_array.hpp"

namespace flitwave {

enum class VcState : std::uint8_t { idle, routed, active };

struct InputVc {
  VcMask allowed = 0;  // the output VCs that the route permits
  Cycle ready_at = 0;  // when the latest stage is through with the head
  Flit* ring = nullptr;
  FlitCount ring_size = 0;
  FlitCount front = 0;
  FlitCount count = 0;
  Port port = 0;
  Port output = 0;
  Vc vc = 0;
  Vc output_vc = 0;
  VcState state = VcState::idle;
};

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
  bool empty() const { return flits_ == 0; }
  VcIndex index_of(Port port, Vc vc) const { return static_cast<VcIndex>(port * vcs_per_port_ + vc); }
  const InputVc& operator[](VcIndex index) const { return vcs_[index]; }
  Flit front(const InputVc& vc) const { return vc.ring[vc.front]; }

  /// The flit at a place in a VC's queue, counted from the front.
  Flit peek(const InputVc& vc, FlitCount place) const { return vc.ring[wrap(vc, vc.front + place)]; }

  const WorkSet& awaiting_route() const { return work_[0]; }
  const WorkSet& awaiting_vc() const { return work_[1]; }
  const WorkSet& awaiting_switch() const { return work_[2]; }

  /// False if there is no room, which a sender that keeps to its credits never finds.
  [[nodiscard]] bool push(Port port, Flit flit, Cycle now) {
    if (flit.vc >= vcs_per_port_) return false;
    const VcIndex index = index_of(port, flit.vc);
    InputVc& vc = vcs_[index];
    InputPort& input = ports_[port];
    if (vc.count == vc.ring_size || input.count == input.capacity) return false;
    vc.ring[wrap(vc, vc.front + vc.count)] = flit;
    ++vc.count;
    work_of(vc.state).insert(index);
    input.peak = std::max(input.peak, ++input.count);
    input.departures_less_arrivals -= static_cast<std::uint64_t>(now);
    ++flits_;
    return true;
  }

  /// Starts loading what `push` will touch.
  void expect(Port port, Flit flit) const {
    prefetch_vc(index_of(port, std::min<Vc>(flit.vc, vcs_per_port_ - 1)));
    prefetch(&ports_[port]);
  }

  /// Starts loading some of the VCs that the next cycle will work on: usually all of them.
  void expect_cycle() const {
    for (const WorkSet& work : work_) prefetch_vc(work.lowest());
    prefetch_vc(awaiting_switch().highest());
  }

  void set_route(VcIndex index, Port output, VcMask allowed, Cycle ready_at) {
    InputVc& vc = vcs_[index];
    vc.state = VcState::routed;
    vc.output = output;
    vc.allowed = allowed;
    vc.ready_at = ready_at;
    work_of(VcState::idle).erase(index);
    work_of(VcState::routed).insert(index);
  }

  void set_output_vc(VcIndex index, Vc output_vc, Cycle ready_at) {
    InputVc& vc = vcs_[index];
    vc.state = VcState::active;
    vc.output_vc = output_vc;
    vc.ready_at = ready_at;
    work_of(VcState::routed).erase(index);
    work_of(VcState::active).insert(index);
  }

  Flit pop(VcIndex index, Cycle now) {
    InputVc& vc = vcs_[index];
    InputPort& input = ports_[vc.port];
    const Flit flit = front(vc);
    vc.state = flit.tail() ? VcState::idle : VcState::active;
    work_of(VcState::active).erase(index);
    if (--vc.count == 0) {
      vc.front = 0;  // restarting keeps a deep ring in the cache
    } else {
      vc.front = wrap(vc, vc.front + 1);
      work_of(vc.state).insert(index);
    }
    --input.count;
    input.departures_less_arrivals += static_cast<std::uint64_t>(now + 1);
    --flits_;
    return flit;
  }

  /// Covers the cycles before `now`. A flit counts from the cycle it arrives to the cycle it leaves.
  BufferUse use(Port port, Cycle now) const;
  void clear_counters(Cycle now);
  void reset();

 private:
  struct InputPort {
    std::uint64_t departures_less_arrivals = 0;  // sums of cycles, modulo 2^64
    FlitCount capacity = 0;                      // of all VCs together
    FlitCount count = 0;
    FlitCount peak = 0;
  };

  /// The ring's address is a guess, which is right where all rings are alike.
  void prefetch_vc(std::size_t index) const {
    prefetch(&vcs_[index].ready_at);
    prefetch(&vcs_[index].state);
    prefetch(rings_.get() + index * mean_ring_size_);
  }

  WorkSet& work_of(VcState state) { return work_[static_cast<std::size_t>(state)]; }
  static FlitCount wrap(const InputVc& vc, FlitCount place) { return std::min(place, place - vc.ring_size); }

  std::uint16_t vcs_per_port_;
  Port port_count_;
  FlitCount flits_ = 0;
  FixedArray<InputVc> vcs_;
  FixedArray<InputPort> ports_;
  FixedArray<Flit> rings_;
  std::size_t mean_ring_size_ = 0;
  std::array<WorkSet, 3> work_;  // by state: the VCs that are not empty
};

}  // namespace flitwave
