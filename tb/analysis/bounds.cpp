// Zero-load latency and ideal throughput, for the router's timing.
#include <algorithm>
#include <string>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "flitwave/models/analysis/performance.hpp"
#include "flitwave/models/analysis/work.hpp"
#include "flitwave/tb/analysis/cheap_analysis.hpp"
#include "flitwave/tb/analysis/sections.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kListedLimits = 16;

// These limits keep cheap_analysis to a few milliseconds.
constexpr std::uint64_t kCheapRouters = 256;
constexpr double kCheapPairs = 2 * 256 * 256;

ReceiverTimings receiver_timings(const FabricParams& fabric) {
  ReceiverTimings timings;
  for (const auto& [terminal, receiver] : fabric.receivers) {
    const Delay wire = fabric.routing->topology().terminal_delay(terminal);
    timings[terminal] = {receiver.rate, fabric.receive_buffer_flits(terminal) + fabric.router.shared_flits,
                         fabric.router.output_timing(wire).credit_loop()};
  }
  return timings;
}

PacketTiming timing_of(const FabricParams& fabric) {
  const RouterParams& router = fabric.router;
  const auto pause = [&router](Delay wire, const LinkTiming& link) {
    return link.credit_loop() - std::min(link.credit_loop(), router.buffer_depth(wire) + router.shared_flits);
  };
  // One depth serves for `window`: depths differ only when they fit their links, and then no packet pauses.
  return {
      .head_delay = router.head_delay(),
      .store_and_forward = router.switching == Switching::store_and_forward,
      .window = router.buffer_depth(1) + router.shared_flits,
      .output_pause = [pause, &router](Delay wire) { return pause(wire, router.output_timing(wire)); },
      .injection_pause = [pause](Delay wire) { return pause(wire, RouterParams::injection_timing(wire)); },
      .receivers = receiver_timings(fabric)};
}

/// Drops the rounding error of long sums, so that a quarter reads 0.25.
double rounded(double value) { return std::stod(fmt::format("{:.9g}", value)); }

Json limit_json(const Limit& limit, double load) {
  Json json{{"kind", name_of(kLimitKinds, limit.kind)}};
  switch (limit.kind) {
    case Limit::Kind::link:
      json.update({{"router", limit.from.router}, {"port", limit.from.port}, {"next", limit.next}});
      break;
    case Limit::Kind::injection:
    case Limit::Kind::ejection:
      json["terminal"] = limit.terminal;
      if (limit.rate < 1) json["rate"] = limit.rate;
      break;
    case Limit::Kind::dimension:
      json["dimension"] = limit.dimension;
      break;
    case Limit::Kind::cut:
      json.update({{"dimension", limit.dimension}, {"first", limit.first}, {"last", limit.last}});
      break;
    case Limit::Kind::all_links:
      break;
  }
  json["load"] = load;
  return json;
}

Json bottlenecks_json(const Throughput& throughput) {
  const double load = rounded(1 / throughput.ideal);
  Json listed = Json::array();
  for (std::size_t index = 0; index < std::min(kListedLimits, throughput.tightest.size()); ++index)
    listed.push_back(limit_json(throughput.tightest[index], load));
  return {{"count", throughput.tightest.size()}, {"load", load}, {"list", std::move(listed)}};
}

bool has_valiant(const Topology& topology) {
  return !topology.path_traits().one_pass && 2U * topology.lanes() <= kMaxVcs;
}

bool is_cheap(const Topology& topology, const Traffic& traffic) {
  return !traffic.abridged &&
         std::uint64_t{topology.routers()} * std::min(topology.routers(), topology.terminals()) <=
             kCheapRouters * kCheapRouters &&
         Demand::pairs(traffic, topology.terminals()) <= kCheapPairs;
}

std::string limit_name(const Limit& limit) {
  switch (limit.kind) {
    case Limit::Kind::link:
      return fmt::format("the link from router {} to {}", limit.from.router, limit.next);
    case Limit::Kind::injection:
      return fmt::format("the link from terminal {}", limit.terminal);
    case Limit::Kind::ejection:
      return fmt::format("terminal {}", limit.terminal);
    case Limit::Kind::dimension:
      return fmt::format("the average link of dimension {}", limit.dimension);
    case Limit::Kind::cut:
      return fmt::format("the average link that joins coordinates {} to {} of dimension {} to the rest",
                         limit.first, limit.last, limit.dimension);
    case Limit::Kind::all_links:
      break;
  }
  return "the average link";
}

/// A link carries no more than its buffers hold in each credit loop, which the ideal throughput ignores.
void allow_for_credit_loops(const FabricParams& fabric, std::span<const double> link_flits,
                            Bottleneck& bottleneck) {
  const RouterParams& router = fabric.router;
  if (!router.buffer_flits || link_flits.empty()) return;
  const Wiring wiring(fabric.routing->topology());
  const double credits = router.vcs * *router.buffer_flits + router.shared_flits;
  fabric.routing->topology().for_each_link([&](Address from, const Wire& wire) {
    const double used =
        link_flits[wiring.channel(from)] * router.output_timing(wire.delay).credit_loop() / credits;
    if (used > bottleneck.utilisation)
      bottleneck = {
          fmt::format("the credit loop of the link from router {} to {}", from.router, wire.to.router), used};
  });
}

}  // namespace

void add_bounds(const FabricParams& fabric, const Traffic& traffic, Json& analysis) {
  const bool adaptive = chooses_freely(*fabric.routing) || fabric.router.traits().deflects;
  analysis.update({{"zero_load_latency", nullptr}, {"ideal_throughput", nullptr}});
  analysis["throughput_bound"] = adaptive ? "any_routing" : "this_routing";
  for (const char* key : {"link_load", "bottlenecks", "minimal_throughput", "valiant_throughput"})
    analysis[key] = nullptr;

  constexpr std::string_view kMainBounds = "zero_load_latency, ideal_throughput";
  if (traffic.abridged) {
    analysis["skipped"].push_back(
        {{"what", kMainBounds},
         {"why", "the trace has too many combinations of source, destination and length to hold"}});
    return;
  }
  const PacketTiming timing = timing_of(fabric);
  const double work = work_to_carry(*oblivious_paths(fabric.routing), traffic, timing);
  if (!affordable(work, kMainBounds, analysis)) return;
  Demand demand(traffic, fabric.routing->topology());
  if (demand.flits() == 0) return;

  const Performance performance =
      ideal_performance(fabric.routing, demand, timing, fabric.router.traits().deflects);
  analysis["zero_load_latency"] = rounded(performance.zero_load_latency);
  analysis["ideal_throughput"] = rounded(performance.throughput.ideal);
  analysis["link_load"] = rounded(performance.throughput.link_load);
  analysis["bottlenecks"] = bottlenecks_json(performance.throughput);
  if (!adaptive) return;

  analysis["minimal_throughput"] = rounded(performance.oblivious_ideal);
  if (!has_valiant(fabric.routing->topology())) return;
  const std::shared_ptr<const Routing> valiant = rerouted(fabric.routing, make_valiant_routing);
  if (affordable(work_to_carry(*valiant, traffic, timing), "valiant_throughput", analysis))
    analysis["valiant_throughput"] = rounded(ideal_performance(valiant, demand, timing).throughput.ideal);
}

CheapAnalysis cheap_analysis(const FabricParams& fabric, const Traffic& traffic) {
  const Topology& topology = fabric.routing->topology();
  if (!is_cheap(topology, traffic)) return {};
  Demand demand(traffic, topology);
  if (demand.flits() == 0) return {};
  const Performance performance =
      ideal_performance(fabric.routing, demand, timing_of(fabric), fabric.router.traits().deflects);
  CheapAnalysis analysis{rounded(performance.zero_load_latency), rounded(performance.throughput.ideal)};
  if (traffic.finite() || !fabric.dead_links.empty()) return analysis;

  Traffic open_loop = traffic;
  if (std::erase_if(open_loop.flows, [](const Flow& flow) { return flow.reply || flow.load == 0; }) > 0) {
    analysis.bottleneck = cheap_analysis(fabric, open_loop).bottleneck;
  } else {
    analysis.bottleneck = {limit_name(performance.throughput.tightest.front()),
                           demand.flits() / topology.terminals() / performance.throughput.ideal};
    allow_for_credit_loops(fabric, performance.link_flits, *analysis.bottleneck);
  }
  return analysis;
}

}  // namespace flitwave
