#include "flitwave/hw/fabric/footprint.hpp"

#include "flitwave/hw/link/ports.hpp"

namespace flitwave {

Footprint footprint(const FabricParams& params, double enough) {
  // Measured, with the kernel's own records of each module and port.
  constexpr double kPerSwitch = 3000;
  constexpr double kPerPort = 250;
  constexpr double kPerCrosspoint = 1;
  constexpr double kPerVc = 45;
  constexpr double kPerTerminal = 400;
  constexpr double kPerFlit = sizeof(Flit);
  constexpr double kPerOutputQueue = 30;  // before it holds a flit

  const Topology& topology = params.routing->topology();
  const RouterParams& router = params.router;
  Footprint bytes{topology.terminals() *
                  (kPerTerminal + sizeof(CreditCounter) * static_cast<double>(router.vcs))};
  for (RouterId id = 0; id < topology.routers() && bytes.total() <= enough; ++id) {
    const double ports = topology.ports(id);
    const double vcs = ports * router.vcs;
    bytes.empty +=
        kPerSwitch + kPerPort * ports + kPerCrosspoint * ports * ports * router.owner_count() + kPerVc * vcs;
    if (router.has_output_queues()) bytes.empty += kPerOutputQueue * vcs;
    if (router.arbiter == ArbiterKind::matrix) bytes.empty += 2 * sizeof(Rank) * vcs * vcs;
    if (router.queueing == Queueing::virtual_output) continue;  // its queues hold packets, not flits
    for (Port port = 0; port < topology.ports(id); ++port) {
      const Wire wire = topology.output({id, port});
      const FlitCount depth = router.buffer_depth(wire, params.rates.of(id, wire));
      bytes.flits += kPerFlit * (depth * router.vcs + router.shared_flits);
    }
  }
  for (const auto& [terminal, receiver] : params.receivers) {
    const double flits = params.ejection_link(terminal).depth * router.vcs + router.shared_flits;
    bytes.empty += kPerTerminal;
    bytes.flits += 2 * kPerFlit * flits;  // its queues grow by doubling
  }
  return bytes;
}

}  // namespace flitwave
