// Each route is checked as it is listed. A loop shows only in a whole path, and following all paths is too
// slow in a large fabric. So the wrapper follows as many as it can afford at the start. Later it follows
// those of a sample of the queries, which a circling packet must get into, and those to a target that an
// analysis is on.
#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/tb/plugin/checked.hpp"
#include "flitwave/tb/plugin/loop_finder.hpp"

namespace flitwave {
namespace {

RoutingTraits checked_traits(const Routing& routing, const Topology& topology, const Culprit& culprit) {
  if (&routing.topology() != &topology) culprit.fail("must route on the topology that its factory is given");
  RoutingTraits traits = routing.traits();
  if (traits.vc_classes < 1 || traits.vc_classes > kMaxVcs)
    culprit.fail(fmt::format("has {} VC classes; it must have 1 to {}", traits.vc_classes, kMaxVcs));
  if (traits.escape_classes > 0 &&
      (traits.escape_classes != topology.lanes() || traits.vc_classes <= traits.escape_classes)) {
    culprit.fail(
        fmt::format("must have as escape_classes 0 or the topology's {}, and more vc_classes than that",
                    counted(topology.lanes(), "lane")));
  }
  if (traits.intermediates != Intermediates::never && topology.path_traits().one_pass)
    culprit.fail(
        fmt::format("takes intermediates, which the {} has no second pass for", topology.description()));
  traits.minimal = false;  // or the switch might take the topology's hops without asking
  traits.by_arrival = true;
  traits.progressive = false;  // its loops would escape the search
  return traits;
}

class CheckedRouting final : public Routing {
 public:
  CheckedRouting(std::unique_ptr<Routing> inner, Culprit culprit,
                 const std::shared_ptr<const Topology>& topology)
      : Routing(topology, inner->params(), checked_traits(*inner, *topology, culprit)),
        inner_(std::move(inner)),
        culprit_(std::move(culprit)),
        classes_(bit_range(0, traits().vc_classes) & ~(bit(traits().escape_classes) - 1)),
        followed_(topology->routers()) {
    std::size_t steps = 0;
    for (TerminalId to = 0; to < topology->terminals() && steps < kMostSteps; ++to)
      steps += follow_routes_to(topology->ejection(to).router);
  }

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    list_legal_routes(query, routes);
    constexpr std::size_t kLongStreak = 64;  // an analysis asks about one target at a time
    streak_ = std::exchange(latest_target_, query.target) == query.target ? streak_ + 1 : 0;
    if (streak_ == kLongStreak && query.leg != Leg::outbound) follow_routes_to(query.target);
    if (--until_sample_ > 0) return;
    LoopFinder finder = loop_finder();
    refuse_loop(finder, query);
    constexpr std::size_t kQueriesPerStep = 16;  // so that the searches add little to a run
    until_sample_ = kQueriesPerStep * finder.work();
  }

  void offer_intermediates(RouterId here, RouterId destination, Random& random,
                           std::vector<RouterId>& offers) const override {
    offers_.clear();
    culprit_.guard([&] { inner_->offer_intermediates(here, destination, random, offers_); });
    const std::span<const RouterId> pool = topology().intermediates(here);
    for (const RouterId offer : offers_) {
      if (pool.empty() ? offer >= topology().routers() : !std::ranges::binary_search(pool, offer))
        culprit_.fail(fmt::format("offered router {}, which is no intermediate for router {}", offer, here));
      offers.push_back(offer);
    }
  }

  PathCost onward(RouterId from, RouterId to) const override {
    return culprit_.guard([&] { return inner_->onward(from, to); });
  }

  unsigned longest_leg() const override {
    return culprit_.guard([&] { return inner_->longest_leg(); });
  }

 private:
  static constexpr std::size_t kMostSteps = 1'000'000;

  void list_legal_routes(const RouteQuery& query, std::vector<Route>& routes) const {
    listed_.clear();
    culprit_.guard([&] { inner_->list_routes(query, listed_); });
    if (listed_.empty()) refuse(query, "no route");
    for (Route route : listed_) {
      if (route.classes == 0 || (route.classes & ~classes_) != 0) {
        refuse(query, fmt::format("a route with the classes {:#b}, where it must have some of {:#b},",
                                  route.classes, classes_));
      }
      if (route.lots == 0) refuse(query, "a route with no lots, which could never be drawn,");
      route.hop.delay = checked_wire(query, route.hop).delay;
      routes.push_back(route);
    }
  }

  /// The first of a hop's parallel links.
  Wire checked_wire(const RouteQuery& query, const Hop& hop) const {
    if (hop.links == 0) refuse(query, "a hop of no links");
    Wire wire;
    for (unsigned port = hop.port + hop.links; port-- > hop.port;) {
      const bool exists = port < topology().ports(query.here);
      wire = exists ? topology().output({query.here, static_cast<Port>(port)}) : Wire{};
      if (!wire.to_router()) refuse(query, fmt::format("port {}, which leads to no router,", port));
      if (wire.to.router != hop.next) {
        refuse(query, fmt::format("port {}, which leads to router {} and not to its hop.next of {},", port,
                                  wire.to.router, hop.next));
      }
    }
    if (hop.next != query.target && !topology().reaches(hop.next, query.target))
      refuse(query, fmt::format("a hop to router {}, from which there is no way on,", hop.next));
    return wire;
  }

  [[noreturn]] void refuse(const RouteQuery& query, std::string_view what) const {
    culprit_.fail(
        fmt::format("listed {} at router {} for a packet to router {}", what, query.here, query.target));
  }

  LoopFinder loop_finder() const {
    return {topology(), [this](const RouteQuery& query, std::vector<Route>& routes) {
              list_legal_routes(query, routes);
            }};
  }

  void refuse_loop(LoopFinder& finder, const RouteQuery& start) const {
    constexpr std::size_t kMostShown = 16;
    const std::vector<RouterId> loop = finder.search_from(start);
    if (loop.empty()) return;
    culprit_.fail(fmt::format("can send packets for router {} round a loop for ever: {}{}", start.target,
                              fmt::join(std::span(loop).first(std::min(loop.size(), kMostShown)), " -> "),
                              loop.size() > kMostShown ? " -> ..." : ""));
  }

  /// Follows the routes from every terminal, unless that has been done. Returns the steps that it took.
  std::size_t follow_routes_to(RouterId target) const {
    if (followed_[target]) return 0;
    followed_[target] = true;
    const Leg leg = traits().intermediates == Intermediates::always ? Leg::turning : Leg::direct;
    LoopFinder finder = loop_finder();
    for (TerminalId from = 0; from < topology().terminals() && finder.work() < kMostSteps; ++from) {
      const Address source = topology().injection(from);
      if (source.router != target && topology().reaches(source.router, target))
        refuse_loop(finder, {source.router, target, source.port, kNoClass, leg});
    }
    return finder.work() + topology().terminals();
  }

  std::unique_ptr<Routing> inner_;
  Culprit culprit_;
  ClassMask classes_;                  // that a route may have: all but the escape classes
  mutable std::vector<Route> listed_;  // the plug-in gets lists of its own, so it cannot spoil a caller's
  mutable std::vector<RouterId> offers_;
  mutable std::vector<bool> followed_;  // per target
  mutable RouterId latest_target_ = kNoRouter;
  mutable std::size_t streak_ = 0;  // of queries about that target
  mutable std::size_t until_sample_ = 1;
};

}  // namespace

std::unique_ptr<Routing> make_checked(const PluginRow<MakePluginRouting>& row, const PluginSettings& settings,
                                      const std::shared_ptr<const Topology>& topology,
                                      const RoutingParams& params) {
  return std::make_unique<CheckedRouting>(
      row.culprit.build([&] { return row.make(topology, params, settings); }), row.culprit, topology);
}

}  // namespace flitwave
