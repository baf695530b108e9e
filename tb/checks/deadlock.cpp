#include "flitwave/tb/checks/deadlock.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace flitwave {
namespace {

/// A queue of the fabric. The virtual output queues that share a VC's buffer are adjacent in this order.
struct VcKey {
  RouterId router;
  bool at_output;
  Port port;
  Vc vc;
  Port output;

  auto operator<=>(const VcKey&) const = default;
};

/// For each blocked VC, those that it waits for. It can move once any one of them has.
using WaitGraph = std::map<VcKey, std::vector<VcKey>>;

std::map<VcKey, QueueState> blocked_queues(const Fabric& fabric) {
  std::map<VcKey, QueueState> blocked;
  std::vector<QueueState> queues;
  for (RouterId id = 0; id < fabric.topology().routers(); ++id) {
    queues.clear();
    fabric.router(id).list_queues(queues);
    for (QueueState& queue : queues) {
      if (queue.blocked)
        blocked.emplace_hint(blocked.end(), VcKey{id, queue.at_output, queue.port, queue.vc, queue.output},
                             std::move(queue));
    }
  }
  return blocked;
}

/// Appends the blocked queues that a dependency comes down to. Returns false if it may clear by itself: a
/// terminal takes every flit in the end, and a flit or credit that is still on its way will arrive.
bool add_blockers(const Topology& topology, RouterId router, const Dependency& dependency,
                  const std::map<VcKey, QueueState>& blocked, std::vector<VcKey>& blockers) {
  VcKey key{router, dependency.kind == Dependency::Kind::output_queue, dependency.port, dependency.vc,
            dependency.output};
  if (dependency.kind == Dependency::Kind::holder) return blocked.contains(blockers.emplace_back(key));
  if (dependency.kind == Dependency::Kind::downstream) {
    const Wire wire = topology.output({router, dependency.port});
    if (!wire.to_router()) return false;
    key.router = wire.to.router;
    key.port = wire.to.port;
  }
  const auto first = blocked.lower_bound(key);
  key.output = kMaxPorts;
  FlitCount held = 0;
  for (const auto& [blocker, queue] : std::ranges::subrange(first, blocked.lower_bound(key))) {
    blockers.push_back(blocker);
    held += queue.flits;
  }
  return held > 0 && held == dependency.unreturned;
}

/// The blocked VCs that wait only for each other.
WaitGraph stuck_vcs(const Topology& topology, const std::map<VcKey, QueueState>& blocked) {
  WaitGraph graph;
  std::vector<VcKey> may_move;
  std::multimap<VcKey, VcKey> waiters_for;
  for (const auto& [waiter, queue] : blocked) {
    std::vector<VcKey> blockers;
    const auto is_stuck = [&, router = waiter.router](const Dependency& dependency) {
      return add_blockers(topology, router, dependency, blocked, blockers);
    };
    if (queue.waits_for.empty() || !std::ranges::all_of(queue.waits_for, is_stuck)) {
      may_move.push_back(waiter);
      continue;
    }
    for (const VcKey& blocker : blockers) waiters_for.emplace(blocker, waiter);
    graph.emplace_hint(graph.end(), waiter, std::move(blockers));
  }
  while (!may_move.empty()) {  // whatever waits for a VC that may move may move too
    const VcKey next = may_move.back();
    may_move.pop_back();
    for (auto [edge, end] = waiters_for.equal_range(next); edge != end; ++edge) {
      if (graph.erase(edge->second) > 0) may_move.push_back(edge->second);
    }
  }
  return graph;
}

RouterId first_router_with_a_flit(const Fabric& fabric) {
  std::vector<QueueState> queues;
  for (RouterId id = 0; id < fabric.topology().routers(); ++id) {
    fabric.router(id).list_queues(queues);
    if (!queues.empty()) return id;
  }
  return 0;
}

}  // namespace

std::optional<Deadlock> find_deadlock(const Fabric& fabric) {
  const std::map<VcKey, QueueState> blocked = blocked_queues(fabric);
  const WaitGraph graph = stuck_vcs(fabric.topology(), blocked);
  if (graph.empty()) return std::nullopt;

  VcKey start = graph.begin()->first;  // after as many steps as there are VCs, a walk is on a cycle
  for (std::size_t step = 0; step < graph.size(); ++step) start = graph.at(start).front();
  Deadlock deadlock{.stuck_vcs = graph.size()};
  VcKey key = start;
  do {
    const QueueState& queue = blocked.at(key);
    if (!queue.at_output)  // an output queue only lengthens the link
      deadlock.cycle.push_back({{key.router, queue.port},
                                queue.vc,
                                fabric.packets()[queue.front.packet].message.id,
                                queue.output,
                                queue.output_vc});
    deadlock.since = std::max(deadlock.since, std::min(queue.ready_at, fabric.now()));
    key = graph.at(key).front();
  } while (key != start);
  return deadlock;
}

std::optional<Deadlock> ProgressMonitor::poll() {
  const Cycle now = fabric_.now();
  if (now < next_look_) return std::nullopt;
  next_look_ = now + kInterval;
  if (std::optional<Deadlock> deadlock = find_deadlock(fabric_)) return deadlock;

  const std::uint64_t hops_before = std::exchange(flit_hops_, fabric_.flit_hops());
  const bool moving = flit_hops_ != hops_before || !fabric_.links_are_empty() || terminals_.receiving();
  if (moving || fabric_.packets().in_flight() == 0) {
    last_progress_ = now;
    quiet_looks_ = 0;
  } else if (++quiet_looks_ > 2 + fabric_.config().router.head_delay() / kInterval) {
    return Deadlock{.since = last_progress_, .holding_router = first_router_with_a_flit(fabric_)};
  }
  return std::nullopt;
}

}  // namespace flitwave
