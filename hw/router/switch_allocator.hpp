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
  std::span<const Request> allocate(const Datapath& path, Stalls& stalls);

  void reset();

 private:
  Request request_for(const Datapath& path, VcIndex index) const;
  std::size_t add_speculative_bids(const Datapath& path, Request* requests, std::size_t count) const;
  std::size_t drop_failed_speculation(const Datapath& path, std::span<Request> grants, unsigned& bidders);

  const RouterParams& params_;
  AllocationScratch& scratch_;
  unsigned speedup_;
  unsigned outputs_;
  std::unique_ptr<Allocator> allocator_;
  std::vector<Vc> first_vc_;  // per crossbar input and output: whose turn it is
  std::unique_ptr<SwitchHold> hold_;
};

}  // namespace flitwave
