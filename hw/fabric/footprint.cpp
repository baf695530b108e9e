#include "flitwave/hw/fabric/footprint.hpp"

#include <functional>
#include <map>

#include "flitwave/hw/link/taps.hpp"

namespace flitwave {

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
      const FlitCount ring = router.buffer_behind(topology.output({id, port}).delay) + router.shared_flits;
      bytes += kPerFlit * ring * router.vcs;
    }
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
  const Cycle depth = router.buffer_behind(longest_wire);
  const Cycle credit_waits =
      (flits - 1) / depth * std::max<Cycle>(router.output_timing(longest_wire).credit_loop() - depth, 0);
  const Cycle per_router =
      router.head_delay() + (router.switching == Switching::store_and_forward ? flits - 1 : 0);
  return routers * per_router + wires + flits + credit_waits;
}

Cycle lone_latency_bound(const FabricParams& params) {
  const Topology& topology = params.routing->topology();
  const Cycle legs = params.routing->traits().intermediates == Intermediates::always ? 2 : 1;
  return lone_latency(params.router, legs * topology.longest_leg() + 1,
                      legs * longest_delays(topology, topology.longest_leg() + 2),
                      static_cast<Delay>(longest_delays(topology, 1)));
}

}  // namespace flitwave
