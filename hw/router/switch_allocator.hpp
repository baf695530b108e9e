// Switch allocation, flit by flit: each active VC with a flit and a credit asks for its output port.
//
// The allocator matches crossbar inputs to output ports; VCs of one input that want the same port then take
// turns. With a speed-up of S, VC v of a port uses that port's crossbar input v mod S.
#pragma once

#include <memory>
#include <span>

#include "flitwave/hw/router/allocation.hpp"
#include "flitwave/hw/router/router_params.hpp"
#include "flitwave/hw/router/switch_hold.hpp"

namespace flitwave {

class SwitchAllocator {
 public:
  SwitchAllocator(Port ports, const RouterParams& params, AllocationScratch& scratch);

  /// The grants, labelled with their input VCs. They live in the scratch space.
  std::span<const Request> allocate(const Datapath& path, Stalls& stalls) {
    Request* const requests = scratch_.requests.data();
    std::size_t count = 0;
    Contention contention;
    path.inputs.awaiting_switch().for_each([&](VcIndex index) {
      const InputVc& vc = path.inputs[index];
      if (vc.ready_at > path.now) return;
      if (!path.credits.can_send(vc.output, vc.output_vc)) {
        ++stalls.no_credit;
        return;
      }
      requests[count++] = {0, vc.port, vc.output, index};
      contention.add(vc.port, vc.output);
    });
    if (contention.any() || has_options_) return settle(path, {requests, count}, stalls);
    if (count > 0) allocator_->grant_all({requests, count});
    pass_turns(path, {requests, count});
    return {requests, count};
  }

  void reset();

 private:
  /// Notices two requests for one port. Ports 64 apart look alike, which only costs a needless arbitration.
  struct Contention {
    void add(Port input, Port output) {
      clashes |= (inputs & bit(input % 64U)) | (outputs & bit(output % 64U));
      inputs |= bit(input % 64U);
      outputs |= bit(output % 64U);
    }
    bool any() const { return clashes != 0; }

    std::uint64_t inputs = 0;
    std::uint64_t outputs = 0;
    std::uint64_t clashes = 0;
  };

  std::span<const Request> settle(const Datapath& path, std::span<Request> bids, Stalls& stalls);
  Request request_for(const Datapath& path, VcIndex index) const;
  std::size_t add_speculative_bids(const Datapath& path, Request* requests, std::size_t count) const;
  std::size_t drop_failed_speculation(const Datapath& path, std::span<Request> grants, std::size_t& bidders);

  void pass_turns(const Datapath& path, std::span<const Request> grants) {
    for (const Request& grant : grants)
      first_vc_[grant.input * outputs_ + grant.output] = path.inputs[grant.label].vc + 1;
  }

  AllocationScratch& scratch_;
  std::unique_ptr<Allocator> allocator_;
  std::vector<Vc> first_vc_;  // per crossbar input and output: whose turn it is
  unsigned outputs_;
  unsigned speedup_;
  bool has_options_;  // speed-up, speculation or holding
  const RouterParams& params_;
  std::unique_ptr<SwitchHold> hold_;
};

}  // namespace flitwave
