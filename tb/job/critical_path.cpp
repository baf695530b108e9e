// Walks back from the operation that ended last, at each step to what it had waited for last.
#include <algorithm>

#include "flitwave/tb/job/account.hpp"

namespace flitwave {
namespace {

class PathWalker {
 public:
  PathWalker(const JobWorkload& run, const FabricParams& fabric)
      : run_(run),
        job_(run.plan().job),
        outcomes_(run.outcomes()),
        fabric_(fabric),
        topology_(fabric.routing->topology()),
        router_cycles_(fabric.router.core_clock(topology_).most_cycles(fabric.router.head_delay())),
        has_slow_links_(fabric.rates.slowest() < 1) {}

  CriticalPath walk() && {
    auto id = static_cast<OperationId>(std::ranges::max_element(outcomes_, {}, &OperationOutcome::end) -
                                       outcomes_.begin());
    Cycle now = outcomes_[id].end;
    while (id != kNoOperation) {
      mark(now, id);
      if (now > outcomes_[id].start) id = charge(id);
      now = outcomes_[id].start;
      mark(now, id);
      id = outcomes_[id].cause;
      // A cause that had not ended by now was awaited only for its start, as with `irequires`.
      const Cycle ready = id == kNoOperation         ? 0
                          : outcomes_[id].end <= now ? outcomes_[id].end
                                                     : outcomes_[id].start;
      path_.queueing += now - ready;  // a send may wait for its slot
      now = ready;
    }
    std::ranges::reverse(path_.course);
    return std::move(path_);
  }

 private:
  /// Accounts for the time up to an operation's end, and returns the operation at whose start that began.
  OperationId charge(OperationId id) {
    const OperationId first = job_[id].kind == Operation::Kind::receive ? outcomes_[id].partner : id;
    const Operation& operation = job_[first];
    const Cycle from = outcomes_[first].start;
    const Cycle cycles = outcomes_[id].end - from;
    if (operation.kind == Operation::Kind::compute) {
      path_.computing += cycles;
      list_if_long(operation, {from, from + cycles});
      return id;
    }
    const Cycle transfer =
        std::min(cycles, first == id ? lone_departure(operation) : lone_arrival(operation));
    path_.transfer += transfer;
    path_.queueing += cycles - transfer;
    list_if_long(operation, {.from = from,
                             .to = from + cycles,
                             .queueing = cycles - transfer,
                             .last_packet = run_.last_packet(operation)});
    return first;
  }

  Cycle lone_departure(const Operation& send) const {
    return cycles_to_take(run_.plan().flits_of(send.amount) - 1, fabric_.rates.terminals) + 1;
  }

  /// The message's latency on a shortest path, with nothing in its way and credits to spare.
  Cycle lone_arrival(const Operation& send) const {
    const JobPlan& plan = run_.plan();
    const TerminalId from = plan.placement[send.rank];
    const TerminalId to = plan.placement[send.peer];
    RouterId here = topology_.injection(from).router;
    double rate = fabric_.rates.terminals;
    Cycle cycles =
        topology_.terminal_delay(from) + topology_.terminal_delay(to) + 2 * serialisation_delay(rate) + 1;
    const PathCost path = fabric_.routing->walk(here, topology_.ejection(to).router, [&](RouterId next) {
      const double link = link_rate(std::exchange(here, next), next);
      cycles += serialisation_delay(link);
      rate = std::min(rate, link);
    });
    const Cycle held = fabric_.router.switching == Switching::store_and_forward
                           ? cycles_to_take(plan.flits_of_packet(send.amount, 0) - 1, rate)
                           : 0;
    return cycles + path.propagation + (path.hops + 1) * (router_cycles_ + held) +
           cycles_to_take(plan.flits_of(send.amount) - 1, std::min(rate, fabric_.receive_rate(to)));
  }

  double link_rate(RouterId from, RouterId to) const {
    for (Port port = 0; has_slow_links_ && port < topology_.ports(from); ++port) {
      if (const Wire wire = topology_.output({from, port}); wire.to_router() && wire.to.router == to)
        return fabric_.rates.of(from, wire);
    }
    return 1;
  }

  void list_if_long(const Operation& operation, CriticalPath::Step step) {
    constexpr std::size_t kListed = 10;
    std::vector<CriticalPath::Step>& longest = path_.longest;
    const auto place = std::ranges::upper_bound(longest, step.to - step.from, std::greater(),
                                                [](const auto& each) { return each.to - each.from; });
    if (place == longest.end() && longest.size() == kListed) return;
    step.rank = operation.rank;
    if (!job_.file().empty()) step.line = operation.label;
    step.operation = describe(operation);
    longest.insert(place, std::move(step));
    longest.resize(std::min(longest.size(), kListed));
  }

  /// Adds a point to the path's course, or moves the latest one if a plot could not tell the two apart.
  void mark(Cycle cycle, OperationId id) {
    constexpr std::size_t kPoints = 500;
    std::vector<CriticalPath::Point>& course = path_.course;
    const CriticalPath::Point point{cycle, job_[id].rank};
    if (!course.empty() && course.back().cycle == cycle && course.back().rank == point.rank) return;
    if (course.size() > 1 && course[course.size() - 2].cycle - cycle <= run_.now() / Cycle{kPoints})
      course.pop_back();
    course.push_back(point);
  }

  const JobWorkload& run_;
  const Job& job_;
  std::span<const OperationOutcome> outcomes_;
  const FabricParams& fabric_;
  const Topology& topology_;
  Cycle router_cycles_;
  bool has_slow_links_;
  CriticalPath path_;
};

}  // namespace

CriticalPath find_critical_path(const JobWorkload& run, const FabricParams& fabric) {
  return PathWalker(run, fabric).walk();
}

}  // namespace flitwave
