// A routing algorithm lists the hops that a packet may take next. It is destination-only by construction:
// a query holds neither the source, nor the path so far, nor any other router's state.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "flitwave/models/core/named.hpp"
#include "flitwave/models/core/random.hpp"
#include "flitwave/models/topology/topology.hpp"

namespace flitwave {

enum class Weight : std::uint8_t { hops, propagation };
inline constexpr std::array<Named<Weight>, 2> kWeights{
    {{"hops", Weight::hops}, {"propagation", Weight::propagation}}};

enum class CandidateSet : std::uint8_t { automatic, neighbours, random, both };
inline constexpr std::array<Named<CandidateSet>, 4> kCandidateSets{{{"auto", CandidateSet::automatic},
                                                                    {"neighbours", CandidateSet::neighbours},
                                                                    {"random", CandidateSet::random},
                                                                    {"both", CandidateSet::both}}};

/// `queued` discounts the credits that are merely in flight; `credits` counts every unreturned one.
enum class CongestionSignal : std::uint8_t { queued, credits };
inline constexpr std::array<Named<CongestionSignal>, 2> kCongestionSignals{
    {{"queued", CongestionSignal::queued}, {"credits", CongestionSignal::credits}}};

struct RoutingParams {
  DimensionOrder order = DimensionOrder::high_first;
  Weight weight = Weight::propagation;
  double bias = 8;  // cycles added to the weight of a detour
  CandidateSet candidates = CandidateSet::automatic;
  unsigned candidate_count = 4;
  unsigned detour_budget = 1;
  CongestionSignal congestion = CongestionSignal::queued;
};

enum class Leg : std::uint8_t {
  direct,    // bound for the destination
  outbound,  // bound for an intermediate router
  turning,   // at the intermediate, and bound for the destination from here
};

struct RouteQuery {
  RouterId here = 0;
  RouterId target = 0;  // the intermediate on an outbound leg, else the destination; never `here`
  Port input = 0;
  VcClass vc_class = kNoClass;  // of arrival; kNoClass for a packet from a terminal
  Leg leg = Leg::direct;
};

struct Route {
  Hop hop;
  ClassMask classes = 0;  // the packet may take a VC of any of these
  bool detour = false;    // the hop leaves every shortest path to the target
};

/// How packets come by an intermediate router.
enum class Intermediates : std::uint8_t {
  never,
  always,        // drawn uniformly from all routers
  when_lighter,  // those on offer compete with the direct path by weight
};

struct RoutingTraits {
  VcClass vc_classes = 1;
  Intermediates intermediates = Intermediates::never;
  bool adaptive_hops = false;  // several routes compete by weight; otherwise one is drawn at random

  bool adaptive() const { return adaptive_hops || intermediates == Intermediates::when_lighter; }
};

struct PathCost {
  unsigned hops = 0;
  Cycle propagation = 0;

  PathCost operator+(const PathCost& other) const {
    return {hops + other.hops, propagation + other.propagation};
  }
};

class Routing {
 public:
  Routing(std::shared_ptr<const Topology> topology, const RoutingParams& params, const RoutingTraits& traits)
      : topology_(std::move(topology)), params_(params), traits_(traits) {}
  Routing(const Routing&) = delete;
  Routing& operator=(const Routing&) = delete;
  virtual ~Routing() = default;

  /// Appends every route that the packet may take: at least one.
  virtual void list_routes(const RouteQuery& query, std::vector<Route>& routes) const = 0;

  /// With Intermediates::when_lighter, appends the intermediates on offer to a packet that starts `here`.
  virtual void offer_intermediates(RouterId /*here*/, RouterId /*destination*/, Random& /*random*/,
                                   std::vector<RouterId>& /*offers*/) const {}

  const Topology& topology() const { return *topology_; }
  const RoutingParams& params() const { return params_; }
  const RoutingTraits& traits() const { return traits_; }

  /// The cost of the first shortest path, calling visit(RouterId) for each router after `from`. With
  /// kAlsoTies, it also visits the paths that leave this one by an equally short hop.
  template <bool kAlsoTies = false, class Visit>
  PathCost walk(RouterId from, RouterId to, Visit visit) const {
    PathCost cost;
    while (from != to) {
      const HopQuery query{.here = from, .target = to, .order = params_.order};
      const Hop hop = topology_->minimal_hop(query, 0);
      for (unsigned choice = 1; kAlsoTies && choice < hop.choices; ++choice) {
        const RouterId other = topology_->minimal_hop(query, choice).next;
        visit(other);
        walk(other, to, visit);
      }
      cost = cost + PathCost{1, hop.delay};
      from = hop.next;
      visit(from);
    }
    return cost;
  }

  PathCost shortest(RouterId from, RouterId to) const {
    return walk(from, to, [](RouterId) {});
  }

 protected:
  /// Calls visit(const Hop&) for each equally short next hop. `lane` is as in HopQuery.
  template <class Visit>
  void for_each_minimal_hop(const RouteQuery& query, VcClass lane, Visit visit) const {
    const HopQuery hop_query{query.here, query.target, params_.order, query.input, lane};
    const Hop first = topology_->minimal_hop(hop_query, 0);
    visit(first);
    for (unsigned choice = 1; choice < first.choices; ++choice)
      visit(topology_->minimal_hop(hop_query, choice));
  }

 private:
  std::shared_ptr<const Topology> topology_;
  RoutingParams params_;
  RoutingTraits traits_;
};

}  // namespace flitwave
