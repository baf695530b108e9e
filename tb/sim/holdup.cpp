// The suspects are tried in order. A full link cannot do better, whatever else is wrong. A credit loop is to
// blame if a link's credits are spent on the wire rather than in the buffer behind it. Otherwise links stand
// idle while flits wait, either for an output VC or for the crossbar, and the commoner wait is named.
#include "flitwave/tb/sim/holdup.hpp"

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

/// From this share of its rate, a link or a terminal carries all that it can.
constexpr double kFullLink = 0.97;

/// One link, of a router or a terminal, over the window. Its figures are means per cycle.
struct LinkUse {
  std::optional<RouterId> from;  // none for a terminal's link into its router
  Wire wire;
  LinkSpec spec;
  double flits = 0;
  double waiting = 0;  // in the buffers at its far end

  double credits_in_flight() const { return flits * spec.timing.credit_loop(); }

  std::string name() const {
    if (!from) return fmt::format("the link from terminal {}", wire.terminal);
    return wire.to_router() ? fmt::format("the link from router {} to {}", *from, wire.to.router)
                            : fmt::format("the link to terminal {}", wire.terminal);
  }
};

std::vector<LinkUse> link_uses(const FabricParams& params, const std::vector<SwitchCounters>& routers,
                               const Backlog& backlog, double cycles) {
  const Topology& topology = params.routing->topology();
  const auto per_cycle = [cycles](auto count) { return static_cast<double>(count) / cycles; };
  std::vector<LinkUse> links;
  for (TerminalId id = 0; id < topology.terminals(); ++id) {
    const Address out = topology.ejection(id);
    LinkSpec spec = params.ejection_link(id);
    spec.rate = params.receive_rate(id);
    links.push_back(
        {out.router, topology.output(out), spec, per_cycle(routers[out.router].flits_sent[out.port])});
  }
  topology.for_each_link([&](Address from, const Wire& wire) {
    links.push_back({from.router, wire, params.link_from(from.router, wire),
                     per_cycle(routers[from.router].flits_sent[from.port]),
                     per_cycle(routers[wire.to.router].inputs[wire.to.port].flit_cycles)});
  });
  for (TerminalId id = 0; id < topology.terminals(); ++id) {
    const Address in = topology.injection(id);
    const BufferUse& buffers = routers[in.router].inputs[in.port];
    links.push_back({std::nullopt,
                     {.terminal = id},
                     params.injection_link(id),
                     per_cycle(backlog.sources[id].started),
                     per_cycle(buffers.flit_cycles)});
  }
  return links;
}

/// Some source's link may be full by luck, so only that of the source which fell furthest behind counts.
std::optional<std::string> full_link(const std::vector<LinkUse>& links, const Backlog& backlog) {
  const auto shortfall = [](const Backlog::Account& source) {
    return static_cast<double>(source.created) - static_cast<double>(source.started);
  };
  const TerminalId furthest_behind =
      std::ranges::max_element(backlog.sources, {}, shortfall) - backlog.sources.begin();
  const auto is_full = [&](const LinkUse& link) {
    return link.flits >= kFullLink * link.spec.rate && (link.from || link.wire.terminal == furthest_behind);
  };
  const auto full = std::ranges::find_if(links, is_full);
  if (full == links.end()) return std::nullopt;
  if (full->wire.kind == Wire::Kind::terminal)
    return fmt::format("terminal {} receives all that it can", full->wire.terminal);
  return full->name() + " is full";
}

std::optional<std::string> short_of_credits(const RouterParams& router, const std::vector<LinkUse>& links,
                                            const std::vector<SwitchCounters>& routers) {
  constexpr double kMostOfAVc = 0.75;
  const LinkUse* tightest = nullptr;
  double most_spent = kMostOfAVc;
  for (const LinkUse& link : links) {
    const double window = link.spec.depth + router.shared_flits;
    if (window >= link.spec.timing.credit_loop() * link.spec.rate || link.waiting > link.credits_in_flight())
      continue;
    if (link.from && routers[*link.from].stalls.no_credit < routers[*link.from].stalls.lost_switch) continue;
    if (link.credits_in_flight() <= most_spent * window) continue;
    most_spent = link.credits_in_flight() / window;
    tightest = &link;
  }
  if (tightest == nullptr) return std::nullopt;
  return fmt::format("{} has buffers of {} for a loop of {} cycles", tightest->name(),
                     counted(tightest->spec.depth + router.shared_flits, "flit"),
                     tightest->spec.timing.credit_loop());
}

Diagnosis commoner_wait(const FabricParams& params, const std::vector<SwitchCounters>& routers) {
  Stalls all;
  for (const SwitchCounters& each : routers) {
    all.no_vc += each.stalls.no_vc;
    all.no_credit += each.stalls.no_credit;
    all.lost_switch += each.stalls.lost_switch;
  }
  const RouterParams& router = params.router;
  if (router.traits().deflects)
    return {Holdup::allocation, "held back by allocation: flits are deflected, and leave terminals no port"};
  if (router.has_output_queues() && !router.output_fifo_flits &&
      all.no_credit > std::max(all.no_vc, all.lost_switch)) {
    return {Holdup::credit_loop, fmt::format("held back by the credit loop: flits wait for room in output "
                                             "queues of {}, while other outputs stand idle",
                                             counted(router.output_buffer_depth(), "flit"))};
  }
  if (all.lost_switch <= all.no_vc)
    return {Holdup::vcs,
            "held back by VCs: packets wait for one, or behind another in one, while outputs stand idle"};
  // A terminal sends one packet at a time, so until that is all in the router's buffer, it has just one to
  // offer.
  if (const FlitCount depth = buffer_depths(params).terminals + router.shared_flits;
      depth < router.longest_packet) {
    return {Holdup::credit_loop, fmt::format("held back by the credit loop: terminals wait for credits in "
                                             "mid-packet, as their buffers of {} cannot take a packet of {}",
                                             counted(depth, "flit"), router.longest_packet)};
  }
  return {Holdup::allocation, "held back by allocation: flits lose the crossbar while outputs stand idle"};
}

}  // namespace

Diagnosis find_holdup(const Fabric& fabric, const Backlog& backlog, Cycle cycles) {
  const FabricParams& params = fabric.params();
  std::vector<SwitchCounters> routers;
  for (RouterId id = 0; id < fabric.topology().routers(); ++id)
    routers.push_back(fabric.router(id).counters());
  const std::vector<LinkUse> links = link_uses(params, routers, backlog, static_cast<double>(cycles));
  if (const std::optional<std::string> link = full_link(links, backlog))
    return {Holdup::link, "held back by a link: " + *link};
  if (const std::optional<std::string> loop = short_of_credits(params.router, links, routers);
      loop && params.router.traits().uses_credits)
    return {Holdup::credit_loop, "held back by the credit loop: " + *loop};
  return commoner_wait(params, routers);
}

/// The ideal throughput is worth a longer analysis here than in a run that carries its load.
void explain_saturation(const Diagnosis& diagnosis, const Scenario& scenario, Results& results) {
  if (!results.analysis.ideal_throughput)
    results.analysis = affordable_analysis(scenario.fabric, scenario.traffic);
  results.held_back_by = diagnosis.holdup;
  const double accepted = static_cast<double>(results.all.accepted_flits) /
                          static_cast<double>(results.all.sources) /
                          static_cast<double>(results.window.cycles());
  const double unit = scenario.scale.real ? scenario.scale.line_gbps : 1;
  *results.reason += "; " + diagnosis.text;
  if (const std::optional<double> ideal = results.analysis.ideal_throughput) {
    *results.reason += fmt::format("; terminals accept {:.4g} of an ideal {:.4g} {}", accepted * unit,
                                   *ideal * unit, scenario.scale.real ? "Gb/s" : "flits a cycle");
  }
}

}  // namespace flitwave
