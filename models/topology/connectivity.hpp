// Which terminals can send to which, where faults have cut some off.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "flitwave/models/topology/topology.hpp"

namespace flitwave {

class Connectivity {
 public:
  explicit Connectivity(const Topology& topology)
      : severed_(topology.path_traits().severed ? &topology : nullptr) {}

  bool operator()(TerminalId from, TerminalId to) const {
    return severed_ == nullptr ||
           severed_->reaches(severed_->injection(from).router, severed_->ejection(to).router);
  }

 private:
  const Topology* severed_;
};

struct CutOff {
  std::uint64_t pairs = 0;  // ordered pairs of terminals, counting a terminal with itself
  std::vector<std::pair<TerminalId, TerminalId>> first;
};

/// Counts the pairs that have no path, and lists the first `listed` of them.
CutOff find_cut_off(const Topology& topology, std::size_t listed);

}  // namespace flitwave
