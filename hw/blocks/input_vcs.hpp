// The state of a switch's input VCs, for anyone to read. Only InputBuffers changes it.
#pragma once

#include <cstdint>
#include <span>

#include "flitwave/hw/blocks/shared_buffer.hpp"
#include "flitwave/hw/core/buffered_flit.hpp"
#include "flitwave/hw/core/counters.hpp"
#include "flitwave/hw/core/crossing.hpp"
#include "flitwave/hw/core/queue_pool.hpp"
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

/// One VC's flit queue and its state. It fits half a cache line.
class alignas(kCacheLine / 2) InputVc {
 public:
  Port input() const { return crossing_.input; }
  Vc vc() const { return crossing_.vc; }
  VcIndex index() const { return crossing_.index; }
  VcState state() const { return state_; }
  FlitCount count() const { return queue_.size(); }

  /// The first cycle in which the packet is through the stage that it last entered.
  Cycle ready_at() const { return ready_at_; }

  /// These hold once the VC is routed.
  Port output() const { return crossing_.output; }
  const Crossing& crossing() const { return crossing_; }

  /// This holds while it is active.
  Vc output_vc() const { return output_vc_; }

 private:
  friend class InputVcs;
  template <Width>
  friend class InputBuffers;

  Crossing crossing_;
  Cycle ready_at_ = 0;
  PooledQueue queue_;
  Vc output_vc_ = 0;
  VcState state_ = VcState::idle;
};

/// What the VCs of one input port share. It fits a cache line.
struct alignas(kCacheLine) InputPort : FlitInlet {
  Port number() const { return vcs->input(); }

  CreditPort upstream;
  FlitReceiver* owner = nullptr;  // the switch, which a flit's arrival must wake
  InputVc* vcs = nullptr;
  [[no_unique_address]] BufferGauge held;
  FlitCount depth = 0;  // of each VC, apart from the shared buffer
};
static_assert(sizeof(InputPort) == kCacheLine && sizeof(InputVc) == kCacheLine / 2);

class InputVcs {
 public:
  /// `depths` gives each port's own flits per VC, 0 if it is unconnected; its VCs share `shared_flits` more.
  InputVcs(std::span<const FlitCount> depths, unsigned vcs, FlitCount shared_flits,
           QueuePool<InputFlit>& pool);

  void connect(Port port, FlitReceiver* owner, CreditPort upstream);

  Port ports() const { return port_count_; }
  unsigned size() const { return port_count_ * shared_.vcs; }
  VcIndex index_of(Port port, Vc vc) const { return static_cast<VcIndex>(port * shared_.vcs + vc); }
  const InputPort& port(Port port) const { return ports_[port]; }
  const InputVc& operator[](std::size_t index) const { return vcs_[index]; }

  /// Mutable references, to pass to the methods of InputBuffers.
  InputPort& port(Port port) { return ports_[port]; }
  InputVc& operator[](std::size_t index) { return vcs_[index]; }

  /// The VC must hold a flit.
  const Flit& front(const InputVc& vc) const { return pool_.front(vc.queue_).flit; }

  /// The output VCs that a routed VC may ask for.
  VcMask allowed_vcs(const InputVc& vc) const { return pool_.front(vc.queue_).allowed_vcs; }

  FlitCount vc_capacity(Port port) const { return shared_.vc_capacity(ports_[port].depth); }
  BufferUse use(Port port, Cycle now) const { return ports_[port].held.use(now); }
  void clear_counters(Cycle now);

 protected:
  bool has_room(const InputPort& port, Vc vc) const {
    return shared_.has_room(vc, port.depth, port.held.flits(),
                            [&](Vc each) { return port.vcs[each].count(); });
  }

  QueuePool<InputFlit>& pool() { return pool_; }
  void reset();

 private:
  FixedArray<InputVc> vcs_;
  FixedArray<InputPort> ports_;
  QueuePool<InputFlit>& pool_;
  [[no_unique_address]] SharedBuffer shared_;
  Port port_count_;
};

}  // namespace flitwave
