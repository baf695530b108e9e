// All-to-all: every node, the terminals of one router, sends its own data to every other.
//
// Unscheduled, each piece of data is one packet, and all are ready at once. Scheduled, it is relayed by the
// terminals of each router on its path, in the slots that the schedule gives. Terminal j of a router sends
// over its j-th link out and receives from its j-th link in, so no two packets of a slot share a link or a
// port.
#pragma once

#include "flitwave/models/schedule/all_to_all.hpp"
#include "flitwave/tb/collective/collective.hpp"

namespace flitwave {

class Exchange {
 public:
  /// With a schedule, every router must have a terminal for each link, and no two links may be parallel.
  Exchange(const Topology& topology, FlitCount flits, std::shared_ptr<const AllToAll> schedule);

  /// Every packet that it sends, without times. With a schedule, each link counts as equally busy.
  std::vector<DirectedPacket> census(const Topology& topology) const;

  /// The memory for the census, and for a run's waiting packets.
  double census_bytes() const;
  double queue_bytes() const;

  std::unique_ptr<Workload> operator()(const FabricParams& fabric) const;

 private:
  class Run;

  std::size_t packets() const { return std::size_t{nodes_} * (nodes_ - 1); }
  DirectedPacket direct(RouterId origin, RouterId offset) const;
  DirectedPacket over(const Topology& topology, Address link) const;

  FlitCount flits_;
  unsigned terminals_;  // per node
  RouterId nodes_;
  std::shared_ptr<const AllToAll> schedule_;
  std::vector<std::vector<Port>> links_out_;  // per router, in order
  std::vector<std::vector<Port>> links_in_;
};

}  // namespace flitwave
