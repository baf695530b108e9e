#include "flitwave/models/topology/arcs.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "flitwave/models/topology/graph_search.hpp"

namespace flitwave {
namespace {

/// The routers in the order in which a depth-first search leaves them.
std::vector<RouterId> finishing_order(const Arcs& arcs) {
  std::vector<RouterId> finished;
  std::vector<bool> seen(arcs.routers());
  std::vector<std::pair<RouterId, std::size_t>> path;
  const auto enter = [&](RouterId router) {
    if (!seen[router]) path.emplace_back(router, 0);
    seen[router] = true;
  };
  for (RouterId start = 0; start < arcs.routers(); ++start) {
    for (enter(start); !path.empty();) {
      auto& [router, tried] = path.back();
      if (tried < arcs.out_of(router).size()) {
        enter(arcs.out_of(router)[tried++].to);
      } else {
        finished.push_back(router);
        path.pop_back();
      }
    }
  }
  return finished;
}

}  // namespace

Arcs::Arcs(const Topology& topology) : first_out_(topology.routers() + 1), first_in_(topology.routers() + 1) {
  topology.for_each_link([&](Address from, const Wire& wire) {
    Arc* const last = arcs_.empty() ? nullptr : &arcs_.back();
    if (last != nullptr && last->from == from.router && last->to == wire.to.router &&
        last->delay == wire.delay && last->port + last->links == from.port) {
      ++last->links;
      return;
    }
    arcs_.push_back({from.router, wire.to.router, wire.delay, from.port, 1});
    ++first_out_[from.router + 1];
    ++first_in_[wire.to.router + 1];
  });
  std::partial_sum(first_out_.begin(), first_out_.end(), first_out_.begin());
  std::partial_sum(first_in_.begin(), first_in_.end(), first_in_.begin());
  feeders_.resize(arcs_.size());
  std::vector<std::uint32_t> next = first_in_;
  for (const Arc& arc : arcs_) feeders_[next[arc.to]++] = arc.from;
}

bool Arcs::leads(RouterId from, RouterId to) const {
  return std::ranges::binary_search(feeders_of(to), from);
}

bool Arcs::two_way() const {
  return std::ranges::all_of(arcs_, [this](const Arc& arc) { return leads(arc.to, arc.from); });
}

Distances::Distances(const Arcs& arcs, RouterId target)
    : hops(arcs.routers(), kNoPath), nearest_first{target} {
  hops[target] = 0;
  nearest_first.reserve(arcs.routers());
  for (std::size_t done = 0; done < nearest_first.size() && nearest_first.size() < hops.size(); ++done) {
    const RouterId router = nearest_first[done];
    for (const RouterId feeder : arcs.feeders_of(router)) {
      if (hops[feeder] != kNoPath) continue;
      hops[feeder] = hops[router] + 1;
      nearest_first.push_back(feeder);
    }
  }
}

/// Kosaraju's algorithm.
Components::Components(const Arcs& arcs)
    : root(arcs.routers(), kNoRouter), inward(arcs.routers(), kNoVertex), outward(inward) {
  std::vector<RouterId> starts = finishing_order(arcs);
  std::ranges::reverse(starts);
  for (const RouterId start : starts) {
    if (root[start] != kNoRouter) continue;
    const auto feeders = [&](RouterId router, auto visit) {
      std::ranges::for_each(arcs.feeders_of(router), visit);
    };
    for (const RouterId member : number_from(start, inward, feeders)) root[member] = start;
    number_from(start, outward, [&](RouterId router, auto visit) {
      for (const Arc& arc : arcs.out_of(router)) {
        if (root[arc.to] == start) visit(arc.to);
      }
    });
  }
  if (arcs.two_way()) outward = inward;
}

}  // namespace flitwave
