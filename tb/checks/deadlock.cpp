#include "flitwave/tb/checks/deadlock.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace flitwave {
namespace {

/// An input VC of the fabric.
using VcKey = std::tuple<RouterId, Port, Vc>;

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
        blocked.emplace_hint(blocked.end(), VcKey{id, queue.port, queue.vc}, std::move(queue));
    }
  }
  return blocked;
}

/// The blocked VC that a dependency comes down to. There is none if it may clear by itself: a terminal takes
/// every flit in the end, and a flit or credit that is still on the wire will arrive.
std::optional<VcKey> blocker_of(const Topology& topology, RouterId router, const Dependency& dependency,
                                const std::map<VcKey, QueueState>& blocked) {
  const bool downstream = dependency.kind == Dependency::Kind::downstream;
  Address input{router, dependency.port};
  if (downstream) {
    const Wire wire = topology.output(input);
    if (!wire.to_router()) return std::nullopt;
    input = wire.to;
  }
  const auto found = blocked.find({input.router, input.port, dependency.vc});
  if (found == blocked.end() || (downstream && found->second.flits != dependency.unreturned))
    return std::nullopt;
  return found->first;
}

/// The blocked VCs that wait only for each other.
WaitGraph stuck_vcs(const Topology& topology, const std::map<VcKey, QueueState>& blocked) {
  WaitGraph graph;
  std::vector<VcKey> may_move;
  std::multimap<VcKey, VcKey> waiters_for;
  for (const auto& [waiter, queue] : blocked) {
    std::vector<VcKey> blockers;
    for (const Dependency& dependency : queue.waits_for) {
      const std::optional<VcKey> blocker = blocker_of(topology, std::get<0>(waiter), dependency, blocked);
      if (!blocker) break;
      blockers.push_back(*blocker);
    }
    if (blockers.empty() || blockers.size() < queue.waits_for.size()) {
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
    deadlock.cycle.push_back({{std::get<0>(key), queue.port},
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
