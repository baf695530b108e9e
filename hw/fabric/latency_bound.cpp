#include "flitwave/hw/fabric/latency_bound.hpp"

#include <functional>
#include <map>

#include "flitwave/models/core/pace.hpp"

namespace flitwave {
namespace {

/// The cycles that the longest packet waits for the credits of one link.
Cycle credit_waits(const RouterParams& router, const LinkSpec& link) {
  const Cycle depth = link.depth;
  return (router.longest_packet - 1) / depth * std::max<Cycle>(link.timing.credit_loop() - depth, 0);
}

/// The most of that on any link, with receivers left out.
Cycle longest_credit_waits(const FabricParams& params) {
  if (!params.router.shallowest_given_buffer()) return 0;
  const Topology& topology = params.routing->topology();
  Cycle longest = 0;
  const auto consider = [&](const LinkSpec& link) {
    longest = std::max(longest, credit_waits(params.router, link));
  };
  topology.for_each_link(
      [&](Address from, const Wire& wire) { consider(params.link_from(from.router, wire)); });
  for (TerminalId terminal = 0; terminal < topology.terminals(); ++terminal)
    consider(
        {.timing = params.ejection_link(terminal).timing, .depth = params.injection_link(terminal).depth});
  if (const std::optional<FlitCount> queue = params.router.output_buffer_flits)
    consider({.timing = {.wire = 0, .credit_stages = params.router.crossing_delay()}, .depth = *queue});
  return longest;
}

/// The most cycles that any receiver adds to the longest packet.
Cycle longest_receiver_wait(const FabricParams& params) {
  const FlitCount later_flits = params.router.longest_packet - 1;
  Cycle longest = 0;
  for (const auto& [terminal, receiver] : params.receivers) {
    longest = std::max(longest, cycles_to_take(later_flits, receiver.rate) - later_flits +
                                    credit_waits(params.router, params.ejection_link(terminal)));
  }
  return longest;
}

}  // namespace

Cycle longest_delays(const Topology& topology, unsigned count) {
  std::map<Delay, std::uint64_t, std::greater<>> links_with;
  topology.for_each_link([&](Address, const Wire& wire) { ++links_with[wire.delay]; });
  for (TerminalId terminal = 0; terminal < topology.terminals(); ++terminal) {
    links_with[topology.terminal_delay(terminal)] += 2;
  }
  Cycle sum = 0;
  for (const auto& [delay, links] : links_with) {
    const auto taken = static_cast<unsigned>(std::min<std::uint64_t>(links, count));
    sum += Cycle{delay} * taken;
    count -= taken;
  }
  return sum;
}

Cycle lone_latency(const FabricParams& params, Cycle routers, Cycle wires) {
  const RouterParams& router = params.router;
  const double rate = params.rates.slowest();
  const Cycle head_to_tail = cycles_to_take(router.longest_packet - 1, rate);
  const Cycle per_router = router.core_clock(params.routing->topology()).most_cycles(router.head_delay()) +
                           (router.switching == Switching::store_and_forward ? head_to_tail : 0);
  return routers * per_router + wires + (routers + 1) * serialisation_delay(rate) + 1 + head_to_tail +
         longest_credit_waits(params);
}

Cycle lone_latency_bound(const FabricParams& params) {
  const Topology& topology = params.routing->topology();
  const Cycle legs = params.routing->traits().intermediates == Intermediates::always ? 2 : 1;
  const unsigned hops = params.routing->longest_leg();
  return lone_latency(params, legs * hops + 1, legs * longest_delays(topology, hops + 2)) +
         longest_receiver_wait(params);
}

}  // namespace flitwave
