#include "flitwave/models/routing/table.hpp"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/models/topology/arcs.hpp"

namespace flitwave {
namespace {

/// A table's entries as links, each checked to lead to its destination.
class CheckedTable {
 public:
  struct Step {
    const Arc* arc = nullptr;  // null at the destination, and where no packet can be
    VcClass vc_class = 0;
    std::uint32_t hops = 0;  // to the destination
  };

  CheckedTable(const Topology& topology, const NextHops& table)
      : arcs_(topology), routers_(table.routers()), steps_(std::size_t{routers_} * routers_) {
    std::set<RouterId> sources;
    std::set<RouterId> destinations;
    for (TerminalId id = 0; id < topology.terminals(); ++id) {
      sources.insert(topology.injection(id).router);
      destinations.insert(topology.ejection(id).router);
    }
    for (const RouterId destination : destinations) {
      for (RouterId router = 0; router < routers_; ++router) {
        const bool in_use = sources.contains(router) || table.at(router, destination).next != kNoRouter;
        if (in_use && topology.reaches(router, destination)) follow(table, router, destination);
      }
    }
  }

  const Step& at(RouterId router, RouterId destination) const {
    return steps_[std::size_t{destination} * routers_ + router];
  }
  VcClass classes() const { return classes_; }
  unsigned longest_path() const { return longest_path_; }

 private:
  /// Walks until it meets the destination or an earlier walk, so that each entry is visited once.
  void follow(const NextHops& table, RouterId start, RouterId destination) {
    Step* const steps = &steps_[std::size_t{destination} * routers_];
    std::vector<RouterId> path;
    RouterId here = start;
    for (; here != destination && steps[here].hops == 0; here = steps[here].arc->to) {
      if (steps[here].arc != nullptr) {
        path.erase(path.begin(), std::ranges::find(path, here));
        throw NextHopError(path.back(), destination,
                           fmt::format("packets for router {} go round a loop: {} -> {}", destination,
                                       fmt::join(path, " -> "), here));
      }
      path.push_back(here);
      steps[here] = {&link_of(table, path, destination), table.at(here, destination).vc_class};
      classes_ = std::max(classes_, static_cast<VcClass>(steps[here].vc_class + 1));
    }
    std::uint32_t hops = steps[here].hops;
    for (; !path.empty(); path.pop_back()) steps[path.back()].hops = ++hops;
    longest_path_ = std::max(longest_path_, hops);
  }

  /// The link that the table names at the end of a path.
  const Arc& link_of(const NextHops& table, std::span<const RouterId> path, RouterId destination) const {
    const RouterId here = path.back();
    const RouterId next = table.at(here, destination).next;
    if (next == kNoRouter) {
      const std::string cause = fmt::format("router {} has no next hop towards router {}", here, destination);
      if (path.size() == 1) throw NextHopError(here, destination, cause);
      const RouterId before = path[path.size() - 2];
      throw NextHopError(before, destination,
                         fmt::format("{}, yet router {} sends it such packets", cause, before));
    }
    const std::span<const Arc> arcs = arcs_.out_of(here);
    if (const auto arc = std::ranges::find(arcs, next, &Arc::to); arc != arcs.end()) return *arc;
    std::set<RouterId> neighbours;
    for (const Arc& arc : arcs) neighbours.insert(arc.to);
    throw NextHopError(here, destination,
                       fmt::format("no working link leads from router {} to router {}, its next hop towards "
                                   "router {}; its links lead to [{}]",
                                   here, next, destination, fmt::join(neighbours, ", ")));
  }

  Arcs arcs_;
  RouterId routers_;
  std::vector<Step> steps_;  // a row for each destination
  VcClass classes_ = 1;
  unsigned longest_path_ = 0;
};

class TableRouting final : public Routing {
 public:
  TableRouting(const std::shared_ptr<const Topology>& topology, const RoutingParams& params,
               std::unique_ptr<const CheckedTable> table)
      : Routing(topology, params, {.vc_classes = table->classes()}), table_(std::move(table)) {}

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    const CheckedTable::Step& step = table_->at(query.here, query.target);
    if (const Arc* const arc = step.arc)
      routes.push_back({{arc->to, arc->delay, arc->port, arc->links}, bit(step.vc_class)});
  }

  PathCost onward(RouterId from, RouterId to) const override {
    PathCost cost;
    for (const Arc* arc = table_->at(from, to).arc; arc != nullptr; arc = table_->at(arc->to, to).arc)
      cost = cost + PathCost{1, arc->delay};
    return cost;
  }

  unsigned longest_leg() const override { return table_->longest_path(); }

 private:
  std::unique_ptr<const CheckedTable> table_;
};

}  // namespace

std::unique_ptr<Routing> make_table_routing(const std::shared_ptr<const Topology>& topology,
                                            const RoutingParams& params, const NextHops& table) {
  if (table.routers() != topology->routers()) {
    throw ParameterError("next_hops", fmt::format("expected a table for {} routers, found one for {}",
                                                  topology->routers(), table.routers()));
  }
  return std::make_unique<TableRouting>(topology, params, std::make_unique<CheckedTable>(*topology, table));
}

}  // namespace flitwave
