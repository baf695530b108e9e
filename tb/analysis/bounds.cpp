// Zero-load latency and ideal throughput, for the router's timing.
#include <algorithm>
#include <string>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "flitwave/models/analysis/performance.hpp"
#include "flitwave/models/analysis/work.hpp"
#include "flitwave/tb/analysis/cheap_analysis.hpp"
#include "flitwave/tb/analysis/sections.hpp"
#include "flitwave/tb/io/rounding.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kListedLimits = 16;

// These limits keep cheap_analysis to a few milliseconds.
constexpr std::uint64_t kCheapRouters = 256;
constexpr double kCheapPairs = 2 * 256 * 256;

/// The fabric must outlive the timing.
PacketTiming timing_of(const FabricParams& fabric) {
  const RouterParams& router = fabric.router;
  const CoreClock clock = router.core_clock(fabric.routing->topology());
  const auto credits_of = [&router](const LinkSpec& link, Delay longer = 0) {
    return CreditWindow{link.depth + router.shared_flits, link.timing.credit_loop() + longer};
  };
  // Before an output FIFO, a flit takes its credit as it starts to cross.
  const Delay crossing = router.output_fifo_flits ? clock.most_cycles(router.crossing_delay()) - 1 : 0;
  PacketTiming timing{
      .head_delay = clock.mean_cycles(router.head_delay()),
      .body_delay = clock.mean_cycles(router.crossing_delay()),
      .store_and_forward = router.switching == Switching::store_and_forward,
      .output_credits = [credits_of, crossing, &fabric](
                            RouterId from,
                            const Wire& wire) { return credits_of(fabric.link_from(from, wire), crossing); },
      .injection_credits = [credits_of,
                            &fabric](TerminalId id) { return credits_of(fabric.injection_link(id)); },
      .rates = fabric.rates};
  if (router.has_output_queues() && !router.output_fifo_flits)
    timing.output_queue = {router.output_buffer_depth(), clock.most_cycles(router.crossing_delay())};
  for (const auto& [terminal, receiver] : fabric.receivers) timing.receiver_rates[terminal] = receiver.rate;
  return timing;
}

/// Drops the rounding error of long sums, so that a quarter reads 0.25.
double rounded(double value) { return rounded_to(9, value); }

Json limit_json(const Limit& limit, double load) {
  Json json{{"kind", name_of(kLimitKinds, limit.kind)}};
  switch (limit.kind) {
    case Limit::Kind::link:
      json.update({{"router", limit.from.router}, {"port", limit.from.port}, {"next", limit.next}});
      break;
    case Limit::Kind::injection:
    case Limit::Kind::ejection:
      json["terminal"] = limit.terminal;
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
  if (limit.rate < 1) json["rate"] = limit.rate;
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
  if (!router.shallowest_given_buffer() || link_flits.empty()) return;
  const Wiring wiring(fabric.routing->topology());
  fabric.routing->topology().for_each_link([&](Address from, const Wire& wire) {
    const LinkSpec link = fabric.link_from(from.router, wire);
    const double used = link_flits[wiring.channel(from)] * link.timing.credit_loop() /
                        (router.vcs * link.depth + router.shared_flits);
    if (used > bottleneck.utilisation)
      bottleneck = {
          fmt::format("the credit loop of the link from router {} to {}", from.router, wire.to.router), used};
  });
}

CheapAnalysis bounds_of(const FabricParams& fabric, const Traffic& traffic) {
  const Topology& topology = fabric.routing->topology();
  Demand demand(traffic, topology);
  if (demand.flits() == 0) return {};
  const Performance performance =
      ideal_performance(fabric.routing, demand, timing_of(fabric), fabric.router.traits().deflects);
  CheapAnalysis analysis{rounded(performance.zero_load_latency), rounded(performance.throughput.ideal)};
  if (traffic.finite() || !fabric.dead_links.empty()) return analysis;

  Traffic open_loop = traffic;
  if (std::erase_if(open_loop.flows, [](const Flow& flow) { return flow.reply || flow.load == 0; }) > 0) {
    analysis.bottleneck = bounds_of(fabric, open_loop).bottleneck;
  } else {
    const Limit& tightest = performance.throughput.tightest.front();
    analysis.bottleneck = {limit_name(tightest),
                           demand.flits() / topology.terminals() / performance.throughput.ideal,
                           tightest.kind == Limit::Kind::ejection ? fabric.rates.terminals : tightest.rate};
    allow_for_credit_loops(fabric, performance.link_flits, *analysis.bottleneck);
  }
  return analysis;
}

}  // namespace

void add_bounds(const FabricParams& fabric, const Traffic& traffic, Json& analysis) {
  const bool adaptive = chooses_freely(*fabric.routing) || fabric.router.traits().deflects;
  analysis.update({{"zero_load_latency", nullptr}, {"ideal_throughput", nullptr}});
  analysis["throughput_bound"] = adaptive ? "any_routing" : "this_routing";
  for (const char* key : {"link_load", "bottlenecks", "minimal_throughput", "valiant_throughput"})
    analysis[key] = nullptr;

  if (!traffic.background.empty()) {
    analysis["skipped"].push_back(
        {{"what", "background"}, {"why", "the bounds are those of the job's own packets"}});
  }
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
  return is_cheap(fabric.routing->topology(), traffic) ? bounds_of(fabric, traffic) : CheapAnalysis{};
}

CheapAnalysis affordable_analysis(const FabricParams& fabric, const Traffic& traffic) {
  constexpr double kMostWork = kWorkLimit / 50;  // a fifth of a second
  const double work = work_to_carry(*oblivious_paths(fabric.routing), traffic, timing_of(fabric));
  return work <= kMostWork ? bounds_of(fabric, traffic) : CheapAnalysis{};
}

}  // namespace flitwave
