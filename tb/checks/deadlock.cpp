#include "flitwave/tb/checks/deadlock.hpp"

#include <algorithm>
#include <map>

namespace flitwave {
namespace {

/// An input VC of the fabric.
using VcKey = std::pair<RouterId, VcIndex>;

/// What a blocked VC waits for: it can move once any one of these has.
class Blockers {
 public:
  Blockers(const Fabric& fabric, const Switch& router, const InputVc& vc)
      : fabric_(fabric), router_(router), credits_(router.credits()), vc_(vc) {}

  /// Empty if the VC will move, or may, whatever the others do.
  std::vector<VcKey> find() && {
    const bool blocked = vc_.state == VcState::active ? waits_for_credit() : waits_for_vc();
    return blocked ? std::move(blockers_) : std::vector<VcKey>();
  }

 private:
  bool waits_for_credit() {
    return !credits_.can_send(vc_.output, vc_.output_vc) && waits_for_room(vc_.output_vc);
  }

  bool waits_for_vc() {
    const bool whole = router_.context().params.moves_whole_packets();
    bool blocked = true;
    for_each_bit(vc_.allowed, [&](unsigned index) {
      const auto output_vc = static_cast<Vc>(index);
      if (!blocked) return;
      if ((credits_.free_vcs(vc_.output) & bit(index)) != 0) {
        blocked = whole && credits_.room(vc_.output, output_vc) < router_.packet_at(vc_).message.flits &&
                  waits_for_room(output_vc);
      } else if (const std::optional<VcIndex> holder = router_.holder_of(vc_.output, output_vc)) {
        blockers_.emplace_back(router_.id(), *holder);
      } else {
        blocked = waits_downstream(output_vc);
      }
    });
    return blocked;
  }

  /// Room comes from the VC's own credits, or from any VC that gives some of the shared pool back.
  bool waits_for_room(Vc output_vc) {
    bool blocked = waits_downstream(output_vc);
    for (Vc other = 0; blocked && other < router_.context().params.vcs; ++other) {
      if (other != output_vc && credits_.borrows(vc_.output, other)) blocked = waits_downstream(other);
    }
    return blocked;
  }

  /// A terminal takes every flit in the end, and a flit or credit that is still on the wire may yet change
  /// things.
  bool waits_downstream(Vc output_vc) {
    const Wire wire = fabric_.topology().output({router_.id(), vc_.output});
    if (!wire.to_router()) return false;
    const InputBuffers& next = fabric_.router(wire.to.router).inputs();
    const VcIndex index = next.index_of(wire.to.port, output_vc);
    blockers_.emplace_back(wire.to.router, index);
    return next[index].count == credits_.unreturned(vc_.output, output_vc);
  }

  const Fabric& fabric_;
  const Switch& router_;
  const CreditCounters& credits_;
  const InputVc& vc_;
  std::vector<VcKey> blockers_;
};

using WaitGraph = std::map<VcKey, std::vector<VcKey>>;

WaitGraph blocked_vcs(const Fabric& fabric) {
  WaitGraph graph;
  for (RouterId id = 0; id < fabric.topology().routers(); ++id) {
    const Switch& router = fabric.router(id);
    const auto add = [&](VcIndex index) {
      std::vector<VcKey> blockers = Blockers(fabric, router, router.inputs()[index]).find();
      if (!blockers.empty()) graph.emplace_hint(graph.end(), VcKey{id, index}, std::move(blockers));
    };
    router.inputs().work().for_each(VcState::routed, add);
    router.inputs().work().for_each(VcState::active, add);
  }
  return graph;
}

/// Removes each VC that waits for one that can move, until those left wait only for each other.
void keep_only_stuck(WaitGraph& graph) {
  std::multimap<VcKey, VcKey> waiters_for;
  std::vector<VcKey> freed;
  for (const auto& [waiter, blockers] : graph) {
    if (std::ranges::all_of(blockers, [&](const VcKey& blocker) { return graph.contains(blocker); })) {
      for (const VcKey& blocker : blockers) waiters_for.emplace(blocker, waiter);
    } else {
      freed.push_back(waiter);
    }
  }
  while (!freed.empty()) {
    const VcKey next = freed.back();
    freed.pop_back();
    if (graph.erase(next) == 0) continue;
    for (auto [edge, end] = waiters_for.equal_range(next); edge != end; ++edge) freed.push_back(edge->second);
  }
}

}  // namespace

std::optional<Deadlock> find_deadlock(const Fabric& fabric) {
  if (fabric.bufferless()) return std::nullopt;  // no flit in it waits
  WaitGraph graph = blocked_vcs(fabric);
  keep_only_stuck(graph);
  if (graph.empty()) return std::nullopt;

  VcKey start = graph.begin()->first;  // after as many steps as there are VCs, a walk is on a cycle
  for (std::size_t step = 0; step < graph.size(); ++step) start = graph.at(start).front();
  Deadlock deadlock{.stuck_vcs = graph.size()};
  VcKey key = start;
  do {
    const Switch& router = fabric.router(key.first);
    const InputVc& vc = router.inputs()[key.second];
    deadlock.cycle.push_back({{key.first, vc.input},
                              vc.vc,
                              router.packet_at(vc).message.id,
                              vc.output,
                              vc.state == VcState::active ? std::optional(vc.output_vc) : std::nullopt});
    deadlock.since = std::max(deadlock.since, std::min(vc.ready_at, fabric.now()));
    key = graph.at(key).front();
  } while (key != start);
  return deadlock;
}

std::optional<Deadlock> ProgressMonitor::poll() {
  const Cycle now = fabric_.now();
  if (now < next_look_) return std::nullopt;
  next_look_ = now + kInterval;
  if (std::optional<Deadlock> deadlock = find_deadlock(fabric_)) return deadlock;

  const FabricContext& context = fabric_.context();
  const std::uint64_t hops_before = std::exchange(flit_hops_, fabric_.flit_hops());
  const bool moving = flit_hops_ != hops_before || !context.wires.quiet() || context.receivers_busy;
  if (moving || context.packets.in_flight() == 0) {
    last_progress_ = now;
    quiet_looks_ = 0;
  } else if (++quiet_looks_ > 2 + context.params.head_delay() / kInterval) {
    Deadlock deadlock{.since = last_progress_};
    for (RouterId id = fabric_.topology().routers(); !fabric_.bufferless() && id-- > 0;) {
      if (!fabric_.router(id).inputs().work().empty()) deadlock.holding_router = id;
    }
    return deadlock;
  }
  return std::nullopt;
}

}  // namespace flitwave
