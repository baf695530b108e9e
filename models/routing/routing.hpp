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

/// How much of a path's delay its weight counts: none, all, or less as the minimal routes' queues grow.
enum class Weight : std::uint8_t { hops, propagation, fading };
inline constexpr std::array<Named<Weight>, 3> kWeights{
    {{"hops", Weight::hops}, {"propagation", Weight::propagation}, {"fading", Weight::fading}}};

enum class CandidateSet : std::uint8_t { automatic, neighbours, random, both };
inline constexpr std::array<Named<CandidateSet>, 4> kCandidateSets{{{"auto", CandidateSet::automatic},
                                                                    {"neighbours", CandidateSet::neighbours},
                                                                    {"random", CandidateSet::random},
                                                                    {"both", CandidateSet::both}}};

/// `queued` discounts the credits that are merely in flight; `credits` counts every unreturned one.
/// `downstream` is the unreturned credits alone, without the flits that wait in this router.
enum class CongestionSignal : std::uint8_t { queued, credits, downstream };
inline constexpr std::array<Named<CongestionSignal>, 3> kCongestionSignals{
    {{"queued", CongestionSignal::queued},
     {"credits", CongestionSignal::credits},
     {"downstream", CongestionSignal::downstream}}};

/// How a routing with escape VCs chooses among its routes.
enum class Selection : std::uint8_t { by_weight, by_lasting_congestion, dimension_order };
inline constexpr std::array<Named<Selection>, 2> kSelections{
    {{"by_weight", Selection::by_weight}, {"dimension_order", Selection::dimension_order}}};

struct RoutingParams {
  DimensionOrder order = DimensionOrder::high_first;
  Weight weight = Weight::fading;
  double bias = 8;  // cycles added to the weight of a detour
  CandidateSet candidates = CandidateSet::automatic;
  unsigned candidate_count = 4;
  unsigned detour_budget = 1;
  CongestionSignal congestion = CongestionSignal::queued;
  Selection selection = Selection::by_weight;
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
  VcClass vc_class = kNoClass;  // the class that it arrived in; kNoClass for a packet from a terminal
  Leg leg = Leg::direct;
};

/// When a packet is sent by way of an intermediate router.
enum class Intermediates : std::uint8_t {
  never,
  always,        // drawn uniformly from Topology::intermediates
  when_lighter,  // those on offer compete with the direct path by weight
};

struct RoutingTraits {
  VcClass vc_classes = 1;
  Intermediates intermediates = Intermediates::never;
  bool adaptive_hops = false;  // several routes compete by weight; otherwise one is drawn at random
  bool minimal = false;        // its routes are just those of Topology::list_minimal_routes

  /// 0, or else the topology's lanes. These first classes then have one VC each, for minimal routing, and the
  /// other classes share the rest. The routing lists routes only in those others, and need not avoid
  /// deadlock: a head that is stuck escapes into a lane, and stays in the lanes to its destination.
  VcClass escape_classes = 0;
  Selection selection = Selection::by_weight;

  /// These first classes have one VC each and the others share the rest, as with `escape_classes`. But no
  /// packet escapes into them: the routing lists their routes itself.
  VcClass narrow_classes = 0;

  bool by_arrival = false;       // its hops, and not only their classes, depend on how the packet arrived
  bool progressive = false;      // a packet may be offered intermediates again; see Routing::reconsiders
  bool doubles_detours = false;  // weights take a minimal path as one hop long, and any detour as two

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
      : topology_(std::move(topology)),
        params_(params),
        traits_(traits),
        by_arrival_(topology_->path_traits().by_arrival) {}
  Routing(const Routing&) = delete;
  Routing& operator=(const Routing&) = delete;
  virtual ~Routing() = default;

  /// Appends every route that the packet may take: at least one.
  virtual void list_routes(const RouteQuery& query, std::vector<Route>& routes) const = 0;

  /// With Intermediates::when_lighter, appends the intermediates on offer to a packet that starts `here`.
  virtual void offer_intermediates(RouterId /*here*/, RouterId /*destination*/, Random& /*random*/,
                                   std::vector<RouterId>& /*offers*/) const {}

  /// With RoutingTraits::progressive, whether a direct packet that arrives so is offered intermediates again.
  virtual bool reconsiders(Address /*arrival*/, VcClass /*vc_class*/) const { return false; }

  const Topology& topology() const { return *topology_; }
  const RoutingParams& params() const { return params_; }
  const RoutingTraits& traits() const { return traits_; }

  /// With escape VCs, the class in which a packet goes on: a packet from a terminal starts in the lowest.
  VcClass adaptive_class(VcClass arrived_in) const {
    return arrived_in == kNoClass ? traits_.escape_classes : arrived_in;
  }

  RouterId draw_intermediate(RouterId source, Random& random) const {
    const std::span<const RouterId> pool = topology_->intermediates(source);
    return pool.empty() ? random.below(topology_->routers()) : pool[random.below(pool.size())];
  }

  /// The cost of the first shortest path, calling visit(RouterId) for each router after `from`. With
  /// kAlsoTies, it also visits the paths that leave this one by an equally short hop.
  template <bool kAlsoTies = false, class Visit>
  PathCost walk(RouterId from, RouterId to, Visit visit) const {
    PathCost cost;
    for (HopQuery query{.here = from, .target = to, .order = params_.order}; query.here != to;) {
      const Hop hop = topology_->minimal_hop(query, 0);
      for (unsigned choice = 1; kAlsoTies && choice < hop.choices; ++choice) {
        const RouterId other = topology_->minimal_hop(query, choice).next;
        visit(other);
        walk(other, to, visit);
      }
      cost = cost + PathCost{1, hop.delay};
      if (by_arrival_) {
        query.input = topology_->output({query.here, hop.port}).to.port;
        query.lane = hop.lane;
      }
      query.here = hop.next;
      visit(hop.next);
    }
    return cost;
  }

  PathCost shortest(RouterId from, RouterId to) const {
    return walk(from, to, [](RouterId) {});
  }

  /// The cost of the way from a router to a destination in an empty fabric, and the most hops of any such
  /// leg.
  virtual PathCost onward(RouterId from, RouterId to) const { return shortest(from, to); }
  virtual unsigned longest_leg() const { return topology_->longest_leg(); }

 protected:
  /// The same question for the topology. `lane` is as in HopQuery.
  HopQuery hop_query(const RouteQuery& query, VcClass lane) const {
    return {query.here, query.target, params_.order, query.input, lane};
  }

 private:
  std::shared_ptr<const Topology> topology_;
  RoutingParams params_;
  RoutingTraits traits_;
  bool by_arrival_;
};

}  // namespace flitwave
