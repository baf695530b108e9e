#include "flitwave/tb/scenario/memory.hpp"

#include <algorithm>
#include <limits>

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include "flitwave/hw/fabric/footprint.hpp"
#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/topology/hyperx.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

double usable_memory() {
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min(static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE)),
                  static_cast<double>(address_space.rlim_cur));
}

void require_memory(const Section& root, double needed, double usable) {
  if (needed <= usable) return;
  root.fail("topology",
            fmt::format("this fabric needs at least {:.1f} GB of memory, and the limit here is {:.1f} GB; "
                        "use fewer routers, ports, VCs or buffer flits",
                        needed / 1e9, usable / 1e9));
}

/// The model's own estimate, for one of a pair of routers with one VC of one flit.
double least_bytes_per_router(Model model, unsigned ports) {
  const auto pair = std::make_shared<HyperX>(GridParams{.dimensions = {{2, ports - 1, 1}}});
  if (model == Model::steps) return step_model_bytes(*pair, 0) / 2;
  FabricParams fabric;
  fabric.routing = make_minimal_routing(pair, {});
  fabric.router.vcs = 1;
  fabric.router.buffer_flits = 1;
  return estimated_bytes(fabric, std::numeric_limits<double>::infinity()) / 2;
}

void refuse_oversized_steps(const Section& root, const Scenario& scenario, double usable_bytes) {
  const Topology& topology = scenario.topology();
  auto packets = static_cast<double>(scenario.traffic.packets.size());
  for (const Flow& flow : scenario.traffic.flows) {
    const std::size_t sources = flow.sources.empty() ? topology.terminals() : flow.sources.size();
    packets += static_cast<double>(sources * flow.packets_per_terminal.value_or(1));
  }
  const double needed = step_model_bytes(topology, packets);
  if (needed <= usable_bytes && packets < std::numeric_limits<StepId>::max()) return;
  root.fail(
      step_model_bytes(topology, 0) > usable_bytes ? "topology" : "traffic",
      fmt::format("the step model needs about {:.1f} GB for this fabric and its {}, and the limits here "
                  "are {:.1f} GB and 2^32 packets",
                  needed / 1e9, counted(static_cast<std::uint64_t>(packets), "packet"), usable_bytes / 1e9));
}

}  // namespace

void refuse_oversized_wiring(const Section& root, Model model, double routers, double ports_per_router) {
  if (routers > kMaxRouters || ports_per_router > kMaxPorts || ports_per_router < 2) return;
  require_memory(root, routers * least_bytes_per_router(model, static_cast<unsigned>(ports_per_router)),
                 usable_memory());
}

void refuse_oversized_wiring(const Section& root, Model model, const Topology& topology) {
  double ports = 0;
  for (RouterId router = 0; router < topology.routers(); ++router) ports += topology.ports(router);
  refuse_oversized_wiring(root, model, topology.routers(), ports / topology.routers());
}

void refuse_oversized(const Section& root, const Scenario& scenario) {
  constexpr double kBytesPerSource = 160;
  const double usable = usable_memory();
  if (scenario.model == Model::steps) return refuse_oversized_steps(root, scenario, usable);
  const double sources = static_cast<double>(scenario.traffic.flows.size()) * scenario.topology().terminals();
  require_memory(root, estimated_bytes(scenario.fabric, usable) + sources * kBytesPerSource, usable);
}

}  // namespace flitwave
