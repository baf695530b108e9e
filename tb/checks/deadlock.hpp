// Finds deadlock from the switches' state rather than from a timeout, so that it sees one in a corner of a
// busy fabric, and never mistakes a long link, a long queue or a slow receiver for one.
#pragma once

#include <optional>

#include "flitwave/hw/terminal/terminals.hpp"
#include "flitwave/tb/stats/results.hpp"

namespace flitwave {

/// Looks, between two cycles, for VCs that wait only for each other, and returns one cycle among them.
std::optional<Deadlock> find_deadlock(const Fabric& fabric);

/// Looks for deadlock at intervals. It also catches packets that stop with no wait cycle, as lost flits or
/// credits would leave them.
class ProgressMonitor {
 public:
  static constexpr Cycle kInterval = 512;

  ProgressMonitor(const Fabric& fabric, const Terminals& terminals)
      : fabric_(fabric), terminals_(terminals) {}

  /// Call between cycles.
  std::optional<Deadlock> poll();

 private:
  const Fabric& fabric_;
  const Terminals& terminals_;
  Cycle next_look_ = kInterval;
  Cycle last_progress_ = 0;
  Cycle quiet_looks_ = 0;  // in a row, with packets in the fabric and nothing moving
  std::uint64_t flit_hops_ = 0;
};

}  // namespace flitwave
