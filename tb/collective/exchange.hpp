// All-to-all as a job: every node sends a message of its own to every other.
#pragma once

#include "flitwave/models/routing/routing.hpp"
#include "flitwave/models/schedule/all_to_all.hpp"
#include "flitwave/tb/job/job_plan.hpp"

namespace flitwave {

/// The functions that plan it leave the placement and the packets to the caller.
struct Exchange {
  RankId nodes = 0;
  unsigned ranks_per_node = 1;  // consecutive; they take its messages in turn
  std::uint64_t bytes = 0;      // for each pair

  std::uint64_t pairs() const { return std::uint64_t{nodes} * (nodes - 1); }

  /// Each node sends to the next, then to the one after, and so on. With `pairwise` it waits for one message
  /// before it sends another.
  JobPlan direct(bool pairwise) const;

  /// A node is a router, with a terminal for each link. Each message is relayed by the terminals on its path,
  /// in the slots that the schedule gives. Terminal j of a router sends over its j-th link out and receives
  /// from its j-th link in, so no two messages of a slot share a link or a port.
  JobPlan scheduled(const Topology& topology, const AllToAll& schedule) const;
};

/// The same routing, but that among parallel links a terminal's packets take that terminal's own.
std::shared_ptr<const Routing> over_own_links(const std::shared_ptr<const Routing>& routing);

}  // namespace flitwave
