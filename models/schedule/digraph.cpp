#include "flitwave/models/schedule/digraph.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/topology/arcs.hpp"
#include "flitwave/models/topology/degrees.hpp"
#include "flitwave/models/topology/grid.hpp"

namespace flitwave {
namespace {

void require_at_most(std::uint64_t limit, std::uint64_t found, std::string_view what) {
  if (found <= limit) return;
  throw ParameterError("topology", fmt::format("this is too large to schedule: the limit on {} is {}, and it "
                                               "has {}",
                                               what, limit, found));
}

unsigned regular_degree(const Topology& topology) {
  require_at_most(kMaxScheduledRouters, topology.routers(), "routers");
  const std::vector<Degree> degrees = degrees_of(topology);
  const unsigned degree = degrees[0].out;
  for (RouterId router = 0; router < topology.routers(); ++router) {
    const auto [in, out] = degrees[router];
    if (out == degree && in == degree && degree > 0) continue;
    throw ParameterError(
        "topology",
        fmt::format("a schedule needs a regular digraph with links, but router {} has out-degree {} and "
                    "in-degree {}{}",
                    router, out, in,
                    router == 0 ? "" : fmt::format(", while router 0 has degree {}", degree)));
  }
  return degree;
}

/// The router that the same step leads to from router 0.
RouterId grid_offset(const Grid& grid, Address from) {
  const Grid::Dimension& dimension = grid.dimension_of(from.port);
  const std::uint32_t there = grid.coordinate(grid.output(from).to.router, dimension);
  return (there + dimension.size - grid.coordinate(from.router, dimension)) % dimension.size *
         dimension.stride;
}

}  // namespace

Digraph::Digraph(const Topology& topology) : routers_(topology.routers()), degree_(regular_degree(topology)) {
  require_at_most(kMaxRoutersTimesLinks, std::uint64_t{routers_} * links(), "routers x links");
  topology.for_each_link([&](Address from, const Wire&) { ports_.push_back(from.port); });
  if (const auto* grid = dynamic_cast<const Grid*>(&topology)) {
    for (RouterId router = 0; router < routers_; ++router) {
      std::ranges::sort(std::span(ports_).subspan(link(router, 0), degree_), {}, [&](Port port) {
        return std::pair(grid_offset(*grid, {router, port}), port);
      });
    }
  }
  for (unsigned id = 0; id < links(); ++id) heads_.push_back(topology.output(tail(id)).to.router);

  const Arcs arcs(topology);
  distances_.reserve(routers_ * routers_);
  for (RouterId to = 0; to < routers_; ++to) {
    const Distances distances(arcs, to);
    for (RouterId from = 0; from < routers_; ++from) {
      if (distances.hops[from] == Distances::kNoPath) {
        throw ParameterError("topology", fmt::format("a schedule needs a strongly connected digraph, but "
                                                     "router {}, of degree {}, has no path to router {}",
                                                     from, degree_, to));
      }
      distances_.push_back(static_cast<std::uint16_t>(distances.hops[from]));
      distance_sum_ += distances.hops[from];
    }
  }
  require_at_most(kMaxTransfers, distance_sum_, "the sum of all distances");
}

bool Digraph::preserved_by(const RouterMap& map) const {
  std::vector<unsigned> unmatched(routers_);
  for (RouterId router = 0; router < routers_; ++router) {
    for (const RouterId next : successors(map[router])) ++unmatched[next];
    for (const RouterId next : successors(router))
      if (unmatched[map[next]]-- == 0) return false;
  }
  return true;
}

Factors Digraph::factors() const {
  Factors factors(degree_);
  for (unsigned id = 0; id < links(); ++id) factors[id % degree_].push_back(heads_[id]);
  return factors;
}

void Digraph::arrange(const Factors& factors) {
  const auto refuse = [](const std::string& cause) { throw ParameterError("factors", cause); };
  if (factors.size() != degree_)
    refuse(fmt::format("the degree is {0}, so it takes {0} factors, not {1}", degree_, factors.size()));
  for (unsigned factor = 0; factor < degree_; ++factor) {
    if (factors[factor].size() != routers_) {
      refuse(fmt::format("factor {} needs a successor for each of the {} routers, and has {}", factor,
                         routers_, factors[factor].size()));
    }
    RouterMap feeder(routers_, kNoRouter);
    for (RouterId router = 0; router < routers_; ++router) {
      const RouterId next = factors[factor][router];
      if (next >= routers_ || distance(router, next) != 1)
        refuse(fmt::format("factor {} takes router {} to {}, but no link does", factor, router, next));
      if (feeder[next] != kNoRouter) {
        refuse(fmt::format("factor {} is no 1-factor: it takes both router {} and router {} to {}", factor,
                           feeder[next], router, next));
      }
      feeder[next] = router;
    }
  }

  for (unsigned id = 0; id < links(); ++id) {
    const RouterId router = id / degree_;
    const RouterId next = factors[id % degree_][router];
    unsigned match = id;
    while (match < link(router + 1, 0) && heads_[match] != next) ++match;
    if (match == link(router + 1, 0))
      refuse(fmt::format("factor {} takes router {} to {} by a link that is in an earlier factor",
                         id % degree_, router, next));
    std::swap(heads_[id], heads_[match]);
    std::swap(ports_[id], ports_[match]);
  }
}

}  // namespace flitwave
