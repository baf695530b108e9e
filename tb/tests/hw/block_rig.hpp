// What the tests of a switch's blocks share. None of them needs the kernel.
#pragma once

#include <gmock/gmock.h>

#include "flitwave/hw/blocks/input_buffers.hpp"

namespace flitwave::block_rig {

using Depths = std::vector<FlitCount>;

inline auto fails(Check check, Port port) {
  return testing::Throws<CheckError>(
      testing::AllOf(testing::Field(&CheckError::check, check), testing::Field(&CheckError::port, port)));
}

struct OwnPool {
  QueuePool<InputFlit> nodes;
};

/// Input buffers whose credits go nowhere.
template <Width kWidth = Width::one_word>
struct Buffers : OwnPool, InputBuffers<kWidth> {
  Buffers(const Depths& depths, unsigned vcs, FlitCount shared)
      : InputBuffers<kWidth>(depths, vcs, shared, nodes) {
    for (Port port = 0; port < this->ports(); ++port) this->connect(port, nullptr, {credit_line, upstream});
  }

  bool push(VcIndex index, Flit flit, Cycle now) {
    flit.vc = (*this)[index].vc();
    return InputBuffers<kWidth>::push(this->port((*this)[index].input()), flit, now);
  }

  /// Takes the flit at the front of a VC, by way of the stages that it has yet to pass.
  Flit take_front(VcIndex index, Cycle now) {
    InputVc& vc = (*this)[index];
    if (vc.state() == VcState::idle) this->set_route(vc, 0, 1, now, 0);
    if (vc.state() == VcState::routed) this->set_output_vc(vc, 0, upstream_vcs[0], now, 0);
    const Flit flit = this->front(vc);
    this->pop(vc, upstream_vcs[0], flit.tail(), now);
    ++line_cycle;
    credit_line.advance([](auto /*credits*/) {});
    return flit;
  }

  std::vector<VcIndex> waiting(VcState state) const {
    std::vector<VcIndex> all;
    this->for_each_waiting(state, [&](VcIndex index) { all.push_back(index); });
    return all;
  }

  Cycle line_cycle = 0;
  CreditLine credit_line{line_cycle, 1};
  std::array<CreditCounter, kMaxVcs> upstream_vcs;
  CreditTarget upstream{upstream_vcs.data()};
};

}  // namespace flitwave::block_rig
