// The input buffers: a flit queue and a state machine for each VC of each port.
//
// A flit can be used in the cycle of its arrival. Each stage asks here for the VCs that wait for it, and the
// core reports back what the stage decided.
#pragma once

#include "flitwave/hw/blocks/input_vcs.hpp"
#include "flitwave/hw/blocks/work_sets.hpp"
#include "flitwave/hw/link/credit_counters.hpp"

namespace flitwave {

template <Width kWidth>
class InputBuffers : public InputVcs {
 public:
  InputBuffers(std::span<const FlitCount> depths, unsigned vcs, FlitCount shared_flits,
               QueuePool<InputFlit>& pool)
      : InputVcs(depths, vcs, shared_flits, pool), work_(size()) {}

  /// Visits the indices of the VCs that wait in a state, in ascending order: idle ones that hold a head,
  /// routed ones, or active ones that can send. `visit` may move the VC that it is given to the next state.
  void for_each_waiting(VcState state, auto visit) const { work_.for_each(state, visit); }
  bool any_waiting(VcState state) const { return work_.any(state); }
  bool maybe_several_waiting(VcState state) const { return work_.maybe_several(state); }

  /// False if there is no room, which a sender that keeps to its credits never finds.
  [[nodiscard]] bool push(InputPort& port, const Flit& flit, Cycle now) {
    if (!has_room(port, flit.vc)) [[unlikely]] {
      return false;
    }
    InputVc& vc = port.vcs[flit.vc];
    pool().push(vc.queue_).flit = flit;
    work_.word_of(vc.index()).occupied |= bit_of(vc);
    port.held.add(now);
    return true;
  }

  /// The head may ask for an output VC once `stage` cycles have passed.
  void set_route(InputVc& vc, Port output, VcMask allowed_vcs, Cycle now, Delay stage) {
    auto& masks = work_.word_of(vc.index());
    masks.routed |= bit_of(vc);
    if (stage > 0) masks.skip_this_cycle |= bit_of(vc);
    vc.state_ = VcState::routed;
    vc.crossing_.output = output;
    pool().front(vc.queue_).allowed_vcs = allowed_vcs;
    vc.ready_at_ = now + stage;
  }

  /// The head may ask for the switch once `stage` cycles have passed.
  void set_output_vc(InputVc& vc, Vc output_vc, const CreditCounter& downstream, Cycle now, Delay stage) {
    auto& masks = work_.word_of(vc.index());
    masks.routed ^= bit_of(vc);
    masks.active |= bit_of(vc);
    if (stage > 0) masks.skip_this_cycle |= bit_of(vc);
    masks.recheck |= bit_of(vc, !downstream.has_own_credit());
    if (stage > 1) masks.recheck |= bit_of(vc);  // skip_blocked_senders holds it for the later cycles
    vc.state_ = VcState::active;
    vc.output_vc_ = output_vc;
    vc.ready_at_ = now + stage;
  }

  /// Leaves the active VCs that cannot send out of this cycle's switch allocation. Only a VC's own flits
  /// spend its own credits, so one that had a credit to spare is not looked at again until it has sent.
  void skip_blocked_senders(const CreditCounters& credits, Cycle now, Stalls& stalls) {
    work_.for_each_word([&](auto& masks, std::size_t first) {
      const std::uint64_t unsure = masks.waiting(VcState::active) & masks.recheck;
      if (unsure == 0) [[likely]] {
        return;
      }
      for_each_bit(unsure, [&](unsigned offset) {
        const InputVc& vc = (*this)[first + offset];
        if (vc.ready_at() > now) {
          masks.skip_this_cycle |= bit(offset);
        } else if (credits.counter(vc.output(), vc.output_vc()).has_own_credit()) {
          masks.recheck ^= bit(offset);
        } else if (!credits.can_send(vc.output(), vc.output_vc())) {
          masks.skip_this_cycle |= bit(offset);
          ++stalls.no_credit;
        }
      });
    });
  }

  /// Removes the front flit and returns its credit upstream, unless the caller will. `downstream` is the
  /// output VC's counter after this flit's credit was spent: with none left, the VC is checked before it
  /// bids.
  void pop(InputVc& vc, const CreditCounter& downstream, bool was_tail, Cycle now,
           bool return_credit = true) {
    InputPort& input = port(vc.input());
    if (return_credit) input.upstream.send(vc.vc());
    pool().pop(vc.queue_);
    auto& masks = work_.word_of(vc.index());
    masks.occupied ^= bit_of(vc, vc.count() == 0);
    masks.active ^= bit_of(vc, was_tail);
    masks.recheck |= bit_of(vc, !downstream.has_own_credit());
    vc.state_ = was_tail ? VcState::idle : VcState::active;
    input.held.remove(now);
  }

  /// Returns whether any flit is left.
  bool end_cycle() {
    std::uint64_t occupied = 0;
    work_.for_each_word([&](auto& masks, std::size_t /*first*/) {
      masks.skip_this_cycle = 0;
      occupied |= masks.occupied;
    });
    return occupied != 0;
  }

  void reset() {
    InputVcs::reset();
    work_.clear();
  }

  /// For prefetching: visits the lowest and the highest VC that hold a flit, as there are seldom more. It
  /// takes no branch, so it visits VC 0 if none does.
  void for_lowest_and_highest_busy(auto visit) const {
    const std::uint64_t busy = work_.first_occupied_mask();
    visit((*this)[highest_bit(busy | 1U)]);
    visit((*this)[lowest_bit(busy) % 64]);
  }

 private:
  /// The VC's bit in its word of the masks, or 0 unless `set`.
  static std::uint64_t bit_of(const InputVc& vc, bool set = true) {
    return std::uint64_t{set} << vc.index() % 64;
  }

  WorkSets<kWidth> work_;
};

}  // namespace flitwave
