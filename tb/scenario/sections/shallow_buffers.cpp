// Warns of buffers that are too shallow, or too few, to keep a link busy.
#include <algorithm>
#include <bit>
#include <optional>

#include <fmt/format.h>

#include "flitwave/models/analysis/leg_tracer.hpp"
#include "flitwave/models/analysis/work.hpp"
#include "flitwave/models/routing/vc_map.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {
namespace {

/// The buffers at the far end of a link, and the VCs of it that packets use.
struct CreditLoop {
  Delay cycles = 0;
  FlitCount own_flits = 0;  // of each VC
  unsigned link_vcs = 0;    // that some packet may use
  unsigned class_vcs = 0;   // the most that one class of one VC set has
  double rate = 1;

  FlitCount depth(const RouterParams& router) const { return own_flits + router.shared_flits; }

  /// The most flits per cycle that so many VCs carry together, were the link itself no limit.
  double cap(const RouterParams& router, unsigned vcs) const {
    const double by_credits = static_cast<double>(vcs * own_flits + router.shared_flits) / cycles;
    if (!router.wait_for_tail_credit) return by_credits;
    const double packet = router.longest_packet;  // a VC then takes one packet until its last credit is back
    return std::min(by_credits, vcs * packet / (cycles + packet - 1));
  }
};

/// Among loops that are longer than their buffers are deep, keeps the one whose link carries least.
void keep_tightest(const RouterParams& router, const CreditLoop& loop, std::optional<CreditLoop>& tightest) {
  if (loop.depth(router) >= loop.cycles * loop.rate) return;
  if (!tightest || loop.cap(router, loop.link_vcs) / loop.rate <
                       tightest->cap(router, tightest->link_vcs) / tightest->rate)
    tightest = loop;
}

/// Links to and from terminals have no classes.
CreditLoop terminal_loop(const RouterParams& router, const LinkSpec& link) {
  unsigned most = 0;
  for (const VcMask set : router.vcs_of_sets()) most = std::max<unsigned>(most, std::popcount(set));
  return {link.timing.credit_loop(), link.depth, router.vcs, most, link.rate};
}

/// The VC classes that packets use on each channel. A torus's wrap-around link, for example, sees only the
/// class that crosses the dateline. Where finding them would slow the reading, all count as used.
std::vector<ClassMask> classes_in_use(const Routing& routing, const Wiring& wiring) {
  constexpr double kMostWork = 5e5;
  const VcClass classes = routing.traits().vc_classes;
  const double router_pairs = static_cast<double>(wiring.routers()) * wiring.routers();
  const bool traced = classes > 1 && routing.traits().escape_classes == 0 && router_pairs <= kMostWork &&
                      work_to_find_dependencies(routing) <= kMostWork;
  std::vector<ClassMask> used(wiring.channels(), traced ? 0 : bit_range(0, classes));
  if (!traced) return used;
  trace_every_route(routing, wiring, [&](const LegTracer::State& state, const Route& route) {
    const Channel first = wiring.channel({state.at.router, route.hop.port});
    for (Channel channel = first; channel < first + route.hop.links; ++channel)
      used[channel] |= route.classes;
  });
  return used;
}

void add_router_links(const FabricParams& fabric, std::optional<CreditLoop>& tightest) {
  const RouterParams& router = fabric.router;
  const Topology& topology = fabric.routing->topology();
  const Wiring wiring(topology);
  const std::vector<ClassMask> used = classes_in_use(*fabric.routing, wiring);
  const VcMap vc_map = router.vc_map(*fabric.routing);
  topology.for_each_link([&](Address from, const Wire& wire) {
    const ClassMask classes = used[wiring.channel(from)];
    if (classes == 0) return;
    const LinkSpec link = fabric.link_from(from.router, wire);
    CreditLoop loop{.cycles = link.timing.credit_loop(), .own_flits = link.depth, .rate = link.rate};
    VcMask in_use = 0;
    for (unsigned set = 0; set < router.all_vc_sets(); ++set) {
      loop.link_vcs = std::popcount(in_use |= vc_map.vcs_of(set, classes));
      for_each_bit(classes, [&](unsigned vc_class) {
        loop.class_vcs = std::max<unsigned>(loop.class_vcs, std::popcount(vc_map.vcs_of(set, bit(vc_class))));
      });
    }
    keep_tightest(router, loop, tightest);
  });
}

std::string caps_text(const RouterParams& router, const CreditLoop& loop) {
  const auto cap = [&](unsigned vcs) { return std::min(loop.cap(router, vcs), loop.rate); };
  std::string text = fmt::format(
      "buffers of {} are shallower than a credit loop of {} cycles: there, throughput is capped at {:.3g} "
      "flits per cycle for one VC and {:.3g} for the link",
      counted(loop.depth(router), "flit"), loop.cycles, cap(1), cap(loop.link_vcs));
  if (loop.link_vcs < router.vcs)
    text += fmt::format(", on which the routing uses {} of the {} VCs", loop.link_vcs, router.vcs);
  if (cap(loop.class_vcs) < cap(loop.link_vcs)) {
    text += fmt::format("; packets of one VC class share {}, and so at most {:.3g}",
                        counted(loop.class_vcs, "VC"), cap(loop.class_vcs));
  }
  return text;
}

void warn_of_router_buffers(Scenario& scenario) {
  const FabricParams& fabric = scenario.fabric;
  const RouterParams& router = fabric.router;
  const Topology& topology = scenario.topology();
  if (!router.shallowest_given_buffer()) return;
  bool any_is_shallow = false;
  topology.for_each_link([&](Address from, const Wire& wire) {
    const LinkSpec link = fabric.link_from(from.router, wire);
    any_is_shallow |= link.depth + router.shared_flits < link.timing.credit_loop() * link.rate;
  });

  std::optional<CreditLoop> tightest;
  if (any_is_shallow) add_router_links(fabric, tightest);
  for (TerminalId terminal = 0; terminal < topology.terminals(); ++terminal) {
    // The link from a terminal has the shorter loop, so it counts only if the link to it has other buffers.
    const LinkSpec in = fabric.injection_link(terminal);
    const LinkSpec out = fabric.ejection_link(terminal);
    keep_tightest(router, terminal_loop(router, out.depth == in.depth ? out : in), tightest);
  }
  if (tightest) scenario.warnings.push_back(caps_text(router, *tightest));
}

/// A receiver's buffer matters only where it allows less than the receiver's own rate.
void warn_of_receiver_buffers(Scenario& scenario) {
  const RouterParams& router = scenario.fabric.router;
  for (const auto& [terminal, receiver] : scenario.fabric.receivers) {
    if (!receiver.buffer_flits || receiver.buffer_flits == scenario.fabric.injection_link(terminal).depth)
      continue;
    const CreditLoop loop = terminal_loop(router, scenario.fabric.ejection_link(terminal));
    if (loop.depth(router) >= scenario.fabric.receive_rate(terminal) * loop.cycles) continue;
    scenario.warnings.push_back(
        fmt::format("the receiver at terminal {} may not reach its rate of {}, as its {}", terminal,
                    receiver.rate, caps_text(router, loop)));
    return;
  }
}

/// A flit holds its place in an output queue from the moment that it wins the switch.
void warn_of_output_queues(Scenario& scenario) {
  const RouterParams& router = scenario.fabric.router;
  if (!router.output_buffer_flits) return;
  const Delay cycles = router.core_clock(scenario.topology()).most_cycles(router.crossing_delay());
  if (*router.output_buffer_flits >= cycles) return;
  scenario.warnings.push_back(
      fmt::format("output queues of {} are shallower than the {} cycles that a flit takes to reach them, so "
                  "one VC carries at most {:.3g} flits per cycle",
                  counted(*router.output_buffer_flits, "flit"), cycles,
                  static_cast<double>(*router.output_buffer_flits) / cycles));
}

/// An input FIFO idles between packets, so a class with few of them cannot take a large share of one input's
/// flits.
void warn_of_unreachable_shares(Scenario& scenario) {
  const RouterParams& router = scenario.fabric.router;
  if (router.vc_owners().empty() || router.queueing != Queueing::input) return;
  for (const Flow& flow : scenario.traffic.drawn_flows()) {
    const TrafficClass& own = router.classes[flow.traffic_class];
    double weights = 0;
    for (const TrafficClass& each : router.classes)
      weights += each.priority == own.priority ? each.weight : 0;
    const std::size_t vcs = std::ranges::count_if(
        id_range(0, router.vcs), [&](Vc vc) { return router.class_of(vc) == flow.traffic_class; });
    const double flits = flow.lengths.mean();
    const double most =
        static_cast<double>(vcs) * flits / (flits + router.pipeline.route + router.vc_to_switch_delay());
    if (own.weight == weights || most >= std::min(own.weight / weights, flow.load)) continue;
    scenario.warnings.push_back(
        fmt::format("class {} may not get its share of {:.3g}: its {} can carry {:.3g} flits per cycle of "
                    "such short packets",
                    excerpt(own.name), own.weight / weights, counted(vcs, "VC"), most));
    return;
  }
}

}  // namespace

void warn_of_shallow_buffers(Scenario& scenario) {
  if (!scenario.fabric.router.traits().uses_credits) return;
  warn_of_router_buffers(scenario);
  warn_of_receiver_buffers(scenario);
  warn_of_output_queues(scenario);
  warn_of_unreachable_shares(scenario);
}

}  // namespace flitwave
