// Follows every route onward from a query, to find one that comes back to the same link in the same VC class.
// A packet could go round that for ever.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "flitwave/models/routing/routing.hpp"

namespace flitwave {

class LoopFinder {
 public:
  /// Appends the routes of a query. Each must be legal.
  using ListRoutes = std::function<void(const RouteQuery&, std::vector<Route>&)>;

  LoopFinder(const Topology& topology, ListRoutes list_routes)
      : topology_(topology), list_routes_(std::move(list_routes)) {}

  /// The routers round a loop, with the first again at the end; empty if there is none. It skips the states
  /// that earlier calls have seen, so all must have the same target.
  std::vector<RouterId> search_from(const RouteQuery& start);

  /// How many steps all the searches have taken.
  std::size_t work() const { return work_; }

 private:
  struct Visit {
    RouteQuery query;
    std::size_t first_pending = 0;  // where its own successors start in `pending_`
  };

  void enter(const RouteQuery& query);

  const Topology& topology_;
  ListRoutes list_routes_;
  std::unordered_map<std::uint64_t, bool> on_path_;  // of each state that has been seen
  std::vector<Visit> path_;
  std::vector<RouteQuery> pending_;
  std::vector<Route> routes_;
  std::size_t work_ = 0;
};

}  // namespace flitwave
