// Draws scenarios for property tests. They are JSON, which is also YAML.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "flitwave/models/core/random.hpp"
#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/topology/dragonfly.hpp"
#include "flitwave/models/topology/graph.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "support/simulate.hpp"

namespace flitwave {

class RandomScenario {
 public:
  explicit RandomScenario(std::uint64_t seed) : random_(seed, Purpose::arrivals, 0) {}

  unsigned between(unsigned least, unsigned most) { return least + random_.below(most - least + 1); }
  bool one_in(unsigned count) { return random_.below(count) == 0; }
  Json one_of(const Json& choices) { return choices[random_.below(choices.size())]; }

  template <class Table>
  std::string name_from(const Table& table) {
    return std::string(table[random_.below(table.size())].name);
  }

  Json topology() {
    const Json kind = one_of({"hypercube", "hyperx", "hyperx", "mesh", "torus", "torus", "single_router"});
    Json json{{"kind", kind}, {"terminals_per_router", between(1, 2)}, {"terminal_delay", between(1, 3)}};
    if (kind == "single_router") {
      json["terminals_per_router"] = between(2, 9);
      return json;
    }
    const unsigned dimensions = between(1, 3);
    for (unsigned dimension = 0; dimension < dimensions; ++dimension) {
      if (kind != "hypercube") json["shape"].push_back(between(dimension == 0 ? 2 : 1, 6 - dimensions));
      json["links_per_pair"].push_back(one_of({1, 1, 2, 3}));
      json["link_delay"].push_back(one_of({1, 1, 2, 7}));
    }
    if (kind == "hypercube") json["dimensions"] = dimensions;
    if (one_in(2)) json["links"].push_back({{"between", {1, 0}}, {"delay", between(1, 30)}});
    return json;
  }

  /// Any kind but a grid.
  Json network() {
    Json json = one_of(
        {{{"kind", "butterfly"}, {"dimensions", between(1, 3)}, {"degree", between(2, 3)}},
         {{"kind", "multibutterfly"}, {"dimensions", between(1, 4)}, {"multiplicity", between(1, 3)}},
         {{"kind", "fat_tree"}, {"levels", between(2, 3)}, {"degree", between(2, 3)}},
         {{"kind", "wrapped_butterfly"}, {"dimensions", between(2, 3)}, {"directed", one_in(2)}},
         {{"kind", "shuffle_exchange"}, {"dimensions", between(1, 4)}, {"directed", one_in(2)}},
         {{"kind", "dragonfly"}, {"routers_per_group", between(1, 3)}, {"global_links", 2}},
         {{"kind", "slim_fly"}, {"q", 3}},
         {{"kind", "cayley"}, {"generators", {"(0 1)", "(1 2 3)"}}},
         {{"kind", "cayley"}, {"generators", {"(0 1)", "(0 2 1)", "(0 3 2 1)"}}, {"subgroup", {"(2 3)"}}},
         graph(false),
         graph(true)});
    const bool dragonfly = json["kind"] == "dragonfly";
    json[dragonfly ? "global_delay" : "link_delay"] = one_of({1, 1, 4});
    if (dragonfly) json["groups"] = between(2, 2 * json["routers_per_group"].get<unsigned>() + 1);
    if (json["kind"] != "fat_tree") json["terminals_per_router"] = between(1, 2);
    return json;
  }

  /// A ring in a random order, with chords.
  Json graph(bool directed) {
    const unsigned routers = between(3, 14);
    std::vector<unsigned> ring;
    for (unsigned router = 0; router < routers; ++router)
      ring.insert(ring.begin() + between(0, router), router);
    std::set<std::pair<unsigned, unsigned>> taken;
    Json edges;
    for (unsigned at = 0, chords = between(0, routers); at < routers + chords; ++at) {
      const unsigned from = ring[at % routers];
      const unsigned to = ring[(at + (at < routers ? 1 : between(1, routers - 1))) % routers];
      if ((directed || !taken.contains({to, from})) && taken.emplace(from, to).second)
        edges.push_back({from, to, one_of({1, 1, 6})});
    }
    return {{"kind", "graph"}, {"edges", edges}, {"directed", directed}};
  }

  Json pipeline() {
    return {{"route", between(0, 2)},
            {"vc_alloc", between(0, 3)},
            {"switch_alloc", between(1, 2)},
            {"crossbar", between(0, 2)},
            {"credit", between(0, 2)}};
  }

  /// Its buffers are sized automatically.
  Json router() {
    return {{"switching", name_from(std::span(kSwitchings).first(3))},  // not deflection
            {"flit_bytes", between(1, 64)},
            {"pipeline", pipeline()},
            {"vc_allocator", name_from(kAllocators)},
            {"switch_allocator", name_from(kAllocators)},
            {"arbiter", name_from(kArbiters)},
            {"speculative", one_in(2)},
            {"wait_for_tail_credit", one_in(3)},
            {"hold_switch", one_in(3)},
            {"input_speedup", one_of({1, 1, 2, 3})},
            {"allocator_iterations", between(1, 3)},
            {"shared_flits", one_of({0, 0, 1, 6})}};
  }

  Json routing(const Json& topology, bool has_faults = false) {
    const bool is_hyperx = topology["kind"] == "hyperx" || topology["kind"] == "hypercube" ||
                           topology["kind"] == "single_router";
    const Json anywhere = one_of({"minimal", "valiant", "ugal", "adaptive", "minimal_adaptive"});
    const Json own = is_hyperx ? one_of({"dimwar", "omniwar"})
                     : !has_faults && topology["kind"] == "mesh"
                         ? one_of({"o1turn", "adaptive_o1turn", "romm"})
                     : !has_faults && topology["kind"] == "dragonfly" ? one_of({"par", "dragonfly_ugal"})
                                                                      : anywhere;
    return {{"algorithm", one_in(2) ? own : anywhere},
            {"detour_budget", between(0, 2)},
            {"order", name_from(kDimensionOrders)},
            {"weight", name_from(kWeights)},
            {"bias", one_of({0, 0, 8})},
            {"candidates", name_from(kCandidateSets)},
            {"candidate_count", between(1, 5)},
            {"congestion", name_from(kCongestionSignals)}};
  }

  /// Everything at once. Half have the fewest VCs allowed, and most have the shallowest buffers or nearly.
  Json whole(bool finite) {
    on_grid_ = one_in(2);
    Json json{{"topology", on_grid_ ? topology() : network()}, {"router", router()}};
    if (one_in(3))
      json["faults"] = {{"random_links", one_of({"10%", "30%"})}, {"random_routers", one_of({0, 0, "10%"})}};
    json["routing"] = routing(json["topology"], json.contains("faults"));
    json["traffic"] = traffic(read(json).topology().terminals(), finite);
    json["run"] = {{"seed", between(0, 1000)}, {"warmup", 100}, {"measure", 400}};
    const FabricParams fabric = read(json).fabric;
    const RouterParams& params = fabric.router;
    json["router"]["vcs"] = params.vcs_needed(*fabric.routing) + (one_in(2) ? 0 : between(1, 3));
    const bool can_do_with_fewer = dynamic_cast<const Graph*>(&fabric.routing->topology()) != nullptr &&
                                   json["routing"]["algorithm"] != "dimwar" &&
                                   json["routing"]["algorithm"] != "omniwar";
    const Topology& topology = fabric.routing->topology();
    if (can_do_with_fewer && one_in(2)) {  // by the up*/down* rule
      const unsigned lanes = Arcs(topology).two_way() ? between(1, 2) : 2;
      const bool escapes = fabric.routing->traits().escape_classes > 0;
      json["router"]["vcs"] = escapes ? (lanes + 1) * params.vc_sets
                                      : params.vcs_needed(*fabric.routing) / topology.lanes() * lanes;
    }
    if (!one_in(4))
      json["router"]["buffer_flits"] =
          (params.moves_whole_packets() ? params.longest_packet : 1) + between(0, 2);
    return json;
  }

  /// Makes about half of a scenario's terminals receivers, the last one always.
  Json with_receivers(Json json) {
    const FabricParams fabric = read(json).fabric;
    const FlitCount least = fabric.router.moves_whole_packets() ? fabric.router.longest_packet : 1;
    const TerminalId terminals = fabric.routing->topology().terminals();
    for (TerminalId terminal = 0; terminal < terminals; ++terminal) {
      if (terminal + 1 < terminals && one_in(2)) continue;
      json["receivers"].push_back({{"terminals", {terminal}},
                                   {"rate", one_of({0.07, 0.25, 0.6, 0.9, 1})},
                                   {"buffer_flits", one_of({"auto", least, least + between(1, 20)})}});
    }
    return json;
  }

  Json queueing(Port radix) {
    Json json{{"queueing", name_from(kQueueings)}};
    if (json["queueing"] == "combined")
      json["speedup"] = std::min<double>(one_of({1, 1.25, 1.5, 2, 2, 3}).get<double>(), radix);
    return json;
  }

  /// Slows some of a topology's links, and gives each terminal a delay of its own.
  Json with_rates(Json topology) {
    const Scenario scenario = read({{"topology", topology}});
    const auto rate = [this] { return one_of({1, 1, 0.9, 0.75, 0.5, 0.3, 0.125}); };
    for (unsigned tier = 0; tier < scenario.topology().tiers(); ++tier)
      topology["link_rate"].push_back(rate());
    if (one_in(2)) topology["terminal_rate"] = rate();
    if (topology.contains("links")) topology["links"][0]["rate"] = rate();
    if (one_in(2)) return topology;
    topology["terminal_delay"] = Json::array();
    for (TerminalId id = 0; id < scenario.topology().terminals(); ++id)
      topology["terminal_delay"].push_back(between(1, 4));
    return topology;
  }

  /// Gives one of `whole`'s scenarios some kind of queueing, and perhaps slow links, sized buffers and
  /// classes.
  Json with_architecture(Json json) {
    if (json["topology"]["kind"] == "dragonfly")
      json["topology"]["global_wiring"] = name_from(kGlobalWirings);
    if (one_in(2)) json["topology"] = with_rates(json["topology"]);
    const Scenario scenario = read(json);
    const RouterParams& params = scenario.fabric.router;
    const auto depth = [&] {
      return one_of({"auto", (params.moves_whole_packets() ? params.longest_packet : 1) + between(0, 3)});
    };
    Json& router = json["router"];
    router.update(queueing(scenario.topology().radix()));
    const bool escapes = scenario.fabric.routing->traits().escape_classes > 0;
    if (escapes && router["queueing"] == "virtual_output") router["queueing"] = "input";
    if (router["queueing"] == "combined" || router["queueing"] == "output")
      router["output_buffer_flits"] = escapes ? Json(params.longest_packet + between(0, 2)) : depth();
    if (one_in(3)) router["terminal_buffer_flits"] = depth();
    if (one_in(3)) {
      router["buffer_flits"] = Json::array();
      for (unsigned tier = 0; tier < scenario.topology().tiers(); ++tier)
        router["buffer_flits"].push_back(depth());
    }
    const unsigned classes = between(1, 3);
    if (one_in(3) || params.vcs * classes > kMaxVcs) return json;
    router["vcs"] = params.vcs * classes;
    for (unsigned id = 0; id < classes; ++id)
      router["classes"].push_back(
          {{"name", std::string(1, 'a' + id)}, {"priority", between(0, 1)}, {"weight", one_of({1, 0.5, 7})}});
    const auto assign_class = [&](Json& flow) {
      flow["class"] = std::string(1, 'a' + random_.below(classes));
    };
    Json& traffic = json["traffic"];
    traffic.contains("flows") ? void(std::ranges::for_each(traffic["flows"], assign_class))
                              : assign_class(traffic);
    return json;
  }

  /// Two in three have an architecture drawn for them, and the rest the default.
  Json any(bool finite) { return one_in(3) ? whole(finite) : with_architecture(whole(finite)); }

  static Scenario read(const Json& json) { return parse_scenario(json.dump(), "scenario.yaml"); }

 private:
  Json traffic(TerminalId terminals, bool finite) {
    if (one_in(2)) return flow(terminals, finite);
    Json flows;
    for (unsigned count = between(1, 3); count > 0; --count) flows.push_back(flow(terminals, finite));
    return {{"flows", flows}};
  }

  Json flow(TerminalId terminals, bool finite) {
    Json json{
        {"pattern", one_of({"uniform", on_grid_ ? "tornado" : "uniform", on_grid_ ? "neighbour" : "uniform",
                            "random_permutation", "hotspot", "map"})},
        {"packet_flits", one_in(2) ? Json(between(1, 6)) : Json{1, between(2, 9)}}};
    if (json["pattern"] == "hotspot") json["hotspots"].push_back(random_.below(terminals));
    for (TerminalId source = 0; json["pattern"] == "map" && source < terminals; ++source)
      json["map"].push_back(random_.below(terminals));
    if (one_in(5)) json["sources"] = {0, terminals - 1};
    if (one_in(3))
      json["reply"] = {{"flits", between(1, 5)}, {"outstanding", between(1, 8)}, {"delay", between(0, 4)}};
    if (finite) {
      json["packets_per_terminal"] = between(5, 25);
    } else {
      json["load"] = one_of({0.02, 0.1, 0.4});
      if (one_in(3)) json["burst"] = {{"on_cycles", 20}, {"off_cycles", between(1, 30)}};
    }
    return json;
  }

  Random random_;
  bool on_grid_ = true;
};

}  // namespace flitwave
