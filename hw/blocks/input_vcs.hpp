// The state of a switch's input VCs, for anyone to read. Only InputBuffers changes it.
#pragma once

#include <cstdint>
#include <span>

#include "flitwave/hw/core/counters.hpp"
#include "flitwave/hw/core/crossing.hpp"
#include "flitwave/hw/link/ports.hpp"
#include "flitwave/models/core/fixed_array.hpp"

namespace flitwave {

/// Whether a switch's input VCs fit in one 64-bit mask. Most do, and code that knows it runs 10% fewer
/// instructions, so the classes that walk such masks are compiled for both cases.
enum class Width : std::uint8_t { one_word, any };

template <Width>
class InputBuffers;

/// A VC is idle until its head is routed, routed until it wins an output VC, and then active until its tail
/// leaves.
enum class VcState : std::uint8_t { active, idle, routed };

/// What the VCs of one input port share. It fits a cache line.
struct alignas(kCacheLine) InputPort {
  CreditPort upstream;
  FlitReceiver* owner = nullptr;  // the switch, which a flit's arrival must wake
  FlitCount capacity = 0;
  BufferGauge held;
};

/// One VC's flit queue, which is a ring, and its state. It fits a cache line.
class alignas(kCacheLine) InputVc : public FlitInlet {
 public:
  Port input() const { return crossing_.input; }
  Vc vc() const { return crossing_.vc; }
  VcIndex index() const { return crossing_.index; }
  const InputPort& port() const { return *port_; }
  VcState state() const { return state_; }
  FlitCount count() const { return count_; }
  FlitCount capacity() const { return ring_size_; }
  const Flit& front() const { return ring_[front_]; }

  /// The first cycle in which the packet is through the stage that it last entered.
  Cycle ready_at() const { return ready_at_; }

  /// These hold once the VC is routed.
  Port output() const { return crossing_.output; }
  const Crossing& crossing() const { return crossing_; }
  VcMask allowed_vcs() const { return allowed_vcs_; }

  /// These hold while it is active.
  Vc output_vc() const { return output_vc_; }
  OutputVc& downstream() const { return *downstream_; }

  void prefetch_port_and_ring() const {
    prefetch_lines(port_);
    prefetch_lines(ring_);
  }

  void prefetch_downstream() const { prefetch_lines(downstream_); }

 private:
  friend class InputVcs;
  template <Width>
  friend class InputBuffers;

  Crossing crossing_;
  InputPort* port_ = nullptr;
  OutputVc* downstream_ = nullptr;
  Flit* ring_ = nullptr;
  VcMask allowed_vcs_ = 0;
  Cycle ready_at_ = 0;
  FlitCount ring_size_ = 0;
  FlitCount front_ = 0;
  FlitCount count_ = 0;
  Vc output_vc_ = 0;
  VcState state_ = VcState::idle;
};
static_assert(sizeof(InputPort) == kCacheLine && sizeof(InputVc) == kCacheLine);

class InputVcs {
 public:
  /// `depths` gives each port's own flits per VC, 0 if it is unconnected; its VCs share `shared_flits` more.
  InputVcs(std::span<const FlitCount> depths, unsigned vcs, FlitCount shared_flits);

  void connect(Port port, FlitReceiver* owner, CreditPort upstream);

  Port ports() const { return port_count_; }
  unsigned size() const { return port_count_ * vcs_per_port_; }
  VcIndex index_of(Port port, Vc vc) const { return static_cast<VcIndex>(port * vcs_per_port_ + vc); }
  const InputPort& port(Port port) const { return ports_[port]; }
  const InputVc& operator[](std::size_t index) const { return vcs_[index]; }

  /// A VC to hand to the methods of InputBuffers.
  InputVc& operator[](std::size_t index) { return vcs_[index]; }

  BufferUse use(Port port, Cycle now) const { return ports_[port].held.use(now); }
  void clear_counters(Cycle now);

 protected:
  void reset();

 private:
  FixedArray<InputVc> vcs_;
  FixedArray<InputPort> ports_;
  FixedArray<Flit> rings_;
  std::uint16_t vcs_per_port_;
  Port port_count_;
};

}  // namespace flitwave
