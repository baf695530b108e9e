#include "flitwave/hw/fabric/footprint.hpp"

#include <functional>
#include <map>

#include "flitwave/hw/link/ports.hpp"
#include "flitwave/models/core/pace.hpp"

namespace flitwave {
namespace {

/// The cycles that the longest packet waits for the credits of one link.
Cycle credit_waits(const RouterParams& router, Delay wire, Cycle depth) {
  return (router.longest_packet - 1) / depth *
         std::max<Cycle>(router.output_timing(wire).credit_loop() - depth, 0);
}

/// The most cycles that any receiver adds to the longest packet.
Cycle longest_receiver_wait(const FabricParams& params) {
  const FlitCount later_flits = params.router.longest_packet - 1;
  Cycle longest = 0;
  for (const auto& [terminal, receiver] : params.receivers) {
    const Delay wire = params.routing->topology().terminal_delay(terminal);
    longest = std::max(longest, cycles_to_take(later_flits, receiver.rate) - later_flits +
                                    credit_waits(params.router, wire, params.receive_buffer_flits(terminal)));
  }
  return longest;
}

}  // namespace

double estimated_bytes(const FabricParams& params, double enough) {
  // Measured, with the kernel's own records of each module and port.
  constexpr double kPerSwitch = 4000;
  constexpr double kPerPort = 430;
  constexpr double kPerCrosspoint = 1;
  constexpr double kPerVc = 100;
  constexpr double kPerTerminal = 400;
  constexpr double kPerFlit = 8;

  const Topology& topology = params.routing->topology();
  const RouterParams& router = params.router;
  double bytes = topology.terminals() * (kPerTerminal + sizeof(OutputVc) * static_cast<double>(router.vcs));
  for (RouterId id = 0; id < topology.routers() && bytes <= enough; ++id) {
    const double ports = topology.ports(id);
    const double vcs = ports * router.vcs;
    bytes += kPerSwitch + kPerPort * ports + kPerCrosspoint * ports * ports + kPerVc * vcs;
    if (router.arbiter == ArbiterKind::matrix) bytes += 2 * sizeof(Rank) * vcs * vcs;
    for (Port port = 0; port < topology.ports(id); ++port) {
      const FlitCount ring = router.buffer_depth(topology.output({id, port}).delay) + router.shared_flits;
      bytes += kPerFlit * ring * router.vcs;
    }
  }
  for (const auto& [terminal, receiver] : params.receivers) {
    const double flits = params.receive_buffer_flits(terminal) * router.vcs + router.shared_flits;
    bytes += kPerTerminal + 2 * kPerFlit * flits;  // its queues grow by doubling
  }
  return bytes;
}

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

Cycle lone_latency(const RouterParams& router, Cycle routers, Cycle wires, Delay longest_wire) {
  const Cycle flits = router.longest_packet;
  const Cycle per_router =
      router.head_delay() + (router.switching == Switching::store_and_forward ? flits - 1 : 0);
  return routers * per_router + wires + flits +
         credit_waits(router, longest_wire, router.buffer_depth(longest_wire));
}

Cycle lone_latency_bound(const FabricParams& params) {
  const Topology& topology = params.routing->topology();
  const Cycle legs = params.routing->traits().intermediates == Intermediates::always ? 2 : 1;
  return lone_latency(params.router, legs * topology.longest_leg() + 1,
                      legs * longest_delays(topology, topology.longest_leg() + 2),
                      static_cast<Delay>(longest_delays(topology, 1))) +
         longest_receiver_wait(params);
}

}  // namespace flitwave
