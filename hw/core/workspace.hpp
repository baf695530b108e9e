// Scratch space for one switch's cycle, the memory of buffered flits, and the place where failed checks are
// reported.
//
// Switches run one at a time, so those of a fabric share one workspace, and it stays in the cache. No switch
// learns anything of another through it.
#pragma once

#include <functional>
#include <vector>

#include "flitwave/hw/alloc/allocator.hpp"
#include "flitwave/hw/core/buffered_flit.hpp"
#include "flitwave/hw/core/check.hpp"
#include "flitwave/hw/core/crossing.hpp"
#include "flitwave/hw/core/queue_pool.hpp"
#include "flitwave/models/routing/route_selector.hpp"

namespace flitwave {

struct Workspace {
  explicit Workspace(const Routing& routing) : selector(routing) {}

  /// Sizes the lists for the worst case of a switch, so that the allocators can fill them without a test.
  void fit(std::size_t input_vcs, std::size_t most_requests) {
    if (vc_grants.size() < input_vcs) vc_grants.resize(input_vcs);
    if (crossings.size() < input_vcs) crossings.resize(input_vcs);
    if (requests.size() < most_requests) requests.resize(most_requests);
  }

  RouteSelector selector;
  QueuePool<InputFlit> input_flits;
  QueuePool<OutputFlit> output_flits;
  AllocatorScratch allocator;
  std::vector<Request> requests;
  std::vector<VcGrant> vc_grants;
  std::vector<VcIndex> speculators;  // heads that bid for the switch while they bid for a VC
  std::vector<Crossing> crossings;   // the bids for the switch, and then its grants
  std::vector<Bid> recorded_bids;    // of the latest allocation, while an observer wants them
  std::function<void(const FailedCheck&)> on_failed_check;
};

}  // namespace flitwave
