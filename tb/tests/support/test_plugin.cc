// The plug-in of plugin_test.cpp. Its parts work, unless a key or the variable FAULT picks a way to go wrong.
#include <cstdlib>

#include "flitwave/hw/plugin/plugin.hpp"

using namespace flitwave;

namespace {

/// Dimension order, as `minimal` routes a mesh.
class Own final : public Routing {
 public:
  Own(const std::shared_ptr<const Topology>& topology, const RoutingParams& params, const std::string& fault)
      : Routing(topology, params, traits_for(fault)), fault_(fault) {}

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    Route route{topology().minimal_hop(hop_query(query, kNoClass), 0), 1};
    const RouterId last = topology().routers() - 1;
    if (fault_ == "none_listed") return;
    if (fault_ == "throws") throw std::runtime_error("no idea");
    if (fault_ == "throws_int") throw 7;
    if (fault_ == "port") route.hop.port = 200;
    if (fault_ == "links") route.hop.links = 0;
    if (fault_ == "next") route.hop.next = query.here;
    if (fault_ == "class" || fault_ == "escapes") route.classes = 2;
    if (fault_ == "last_port" && query.target == last) route.hop.port = 200;
    // Next to the last router, a packet for it turns back.
    if (fault_ == "loop" && query.target == last && route.hop.next == last)
      route.hop = topology().minimal_hop({query.here, 0}, 0);
    if (fault_ == "both_orders") return list_both_orders(query, routes);
    routes.push_back(route);
  }

  void offer_intermediates(RouterId /*here*/, RouterId /*destination*/, Random& /*random*/,
                           std::vector<RouterId>& offers) const override {
    offers.push_back(topology().routers());
  }

 private:
  static RoutingTraits traits_for(const std::string& fault) {
    if (fault == "no_classes") return {.vc_classes = 0};
    if (fault == "offer") return {.intermediates = Intermediates::when_lighter};
    if (fault == "both_orders") return {.vc_classes = 2};
    if (fault == "escapes" || fault == "in_lane")
      return {.vc_classes = 2, .adaptive_hops = true, .escape_classes = 1};
    return {.minimal = true};
  }

  /// A packet draws an order at its source, and its class remembers it.
  void list_both_orders(const RouteQuery& query, std::vector<Route>& routes) const {
    for (const VcClass order : {0, 1}) {
      if (query.vc_class == kNoClass || query.vc_class == order)
        routes.push_back(
            {topology().minimal_hop({query.here, query.target, DimensionOrder{order}}, 0), bit(order)});
    }
  }

  std::string fault_;
};

std::unique_ptr<Routing> make_own(const std::shared_ptr<const Topology>& topology,
                                  const RoutingParams& params, const PluginSettings& settings) {
  const std::string fault = settings.choice("fault");
  if (dynamic_cast<const Mesh*>(topology.get()) == nullptr &&
      dynamic_cast<const HyperX*>(topology.get()) == nullptr)
    throw ParameterError("algorithm", "it needs a mesh or a HyperX");
  if (fault == "null") return nullptr;
  if (fault == "undeclared") settings.number("fault");
  if (fault == "other_topology") return make_minimal_routing(std::make_shared<Mesh>(GridParams{}), params);
  return std::make_unique<Own>(topology, params, fault);
}

/// Grants one request in each call.
class OneGrant final : public Allocator {
 public:
  explicit OneGrant(std::string fault) : fault_(std::move(fault)) {}

  std::size_t allocate(std::span<Request> requests) override {
    if (fault_ == "throws") throw std::runtime_error("no idea");
    if (fault_ == "nothing") return 0;
    if (fault_ == "too_many") return requests.size() + 1;
    if (fault_ == "all") return requests.size();
    if (fault_ == "label") requests[0].label = 9999;
    if (fault_ == "input") requests[0].input = 9999;
    return 1;
  }

  void reset() override {}

 private:
  std::string fault_;
};

/// Each terminal sends `step` onward.
class Onward final : public Pattern {
 public:
  Onward(TerminalId terminals, const PluginSettings& settings)
      : terminals_(terminals), step_(settings.integer("step")), fault_(settings.choice("fault")) {}

  TerminalId destination(TerminalId source, Random& random) const override {
    if (fault_ == "rarely_outside" && random.below(200) == 0) return terminals_;
    return (source + step_) % terminals_;
  }

  double chance(TerminalId source, TerminalId to) const override {
    if (fault_ == "throws") throw std::runtime_error("no idea");
    if (to != (source + step_) % terminals_) return fault_ == "negative" ? -1 : 0;
    return fault_ == "half" ? 0.5 : 1;
  }

 private:
  TerminalId terminals_;
  TerminalId step_;
  std::string fault_;
};

std::string fault_in_environment() { return std::getenv("FAULT") == nullptr ? "" : std::getenv("FAULT"); }

const bool kLoaded = fault_in_environment() == "throws_on_load" ? throw std::runtime_error("no idea") : true;

}  // namespace

FLITWAVE_PLUGIN(plugin) {
  const std::string fault = fault_in_environment();
  if (fault == "empty" || !kLoaded) return;
  if (fault == "throws") throw std::runtime_error("no idea");
  if (fault == "name") plugin.add_routing("UGAL", make_own);
  if (fault == "bad_name") plugin.add_routing("a,b", make_own);
  if (fault == "no_factory") plugin.add_routing("other", nullptr);
  if (fault == "key") plugin.add_routing("other", make_own, {number_key("bias", 1, 0, 2)});
  if (fault == "default") plugin.add_routing("other", make_own, {integer_key("depth", 3, 0, 2)});
  if (fault == "twice") plugin.add_routing("other", make_own, {flag_key("fault", false)});
  plugin.add_routing(
      "own", make_own,
      {choice_key("fault", {"no", "none_listed", "throws", "throws_int", "port", "links", "next", "class",
                            "last_port", "loop", "offer", "no_classes", "null", "undeclared",
                            "other_topology", "escapes", "in_lane", "both_orders"})});
  plugin.add_routing(
      "own_ugal", [](const auto& topology, const RoutingParams& params, const PluginSettings& /*settings*/) {
        return make_ugal_routing(topology, params);
      });
  plugin.add_allocator(
      "one_grant",
      [](const AllocatorParams& /*params*/, const PluginSettings& settings) {
        return std::make_unique<OneGrant>(settings.choice("fault"));
      },
      {choice_key("fault", {"no", "throws", "nothing", "too_many", "all", "label", "input"})});
  plugin.add_pattern("onward",
                     [](const Topology& topology, const PluginSettings& settings) {
                       return std::make_unique<Onward>(topology.terminals(), settings);
                     },
                     {integer_key("step", DEFAULT_STEP, 0, 100),
                      choice_key("fault", {"no", "rarely_outside", "throws", "negative", "half"})});
}
