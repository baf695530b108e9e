#include "flitwave/tb/plugin/loop_finder.hpp"

#include <algorithm>

namespace flitwave {
namespace {

std::uint64_t state_number(const RouteQuery& query) {
  return std::uint64_t{query.here} << 32U | std::uint64_t{query.input} << 16U |
         std::uint64_t{query.vc_class} << 8U | static_cast<std::uint64_t>(query.leg);
}

}  // namespace

/// The search is depth first, with a stack of its own because a path may pass every link.
std::vector<RouterId> LoopFinder::search_from(const RouteQuery& start) {
  if (on_path_.emplace(state_number(start), true).second) enter(start);
  while (!path_.empty()) {
    if (pending_.size() == path_.back().first_pending) {
      on_path_[state_number(path_.back().query)] = false;
      path_.pop_back();
      continue;
    }
    const RouteQuery next = pending_.back();
    pending_.pop_back();
    const std::uint64_t state = state_number(next);
    const auto [seen, is_new] = on_path_.try_emplace(state, true);
    if (is_new) {
      enter(next);
    } else if (seen->second) {
      const auto is_next = [&](const Visit& visit) { return state_number(visit.query) == state; };
      std::vector<RouterId> loop;
      for (auto visit = std::ranges::find_if(path_, is_next); visit != path_.end(); ++visit)
        loop.push_back(visit->query.here);
      loop.push_back(next.here);
      return loop;
    }
  }
  return {};
}

void LoopFinder::enter(const RouteQuery& query) {
  path_.push_back({query, pending_.size()});
  routes_.clear();
  list_routes_(query, routes_);
  const Leg leg = query.leg == Leg::outbound ? Leg::outbound : Leg::direct;
  for (const Route& route : routes_) {
    if (route.hop.next == query.target) continue;
    const Port input = topology_.output({query.here, route.hop.port}).to.port;
    for_each_bit(route.classes, [&](unsigned vc_class) {
      pending_.push_back({route.hop.next, query.target, input, static_cast<VcClass>(vc_class), leg});
    });
  }
  work_ += 1 + pending_.size() - path_.back().first_pending;
}

}  // namespace flitwave
