// Refuses a scenario that would not fit in memory. A refusal throws InputError.
#include <limits>

#include <fmt/format.h>

#include "flitwave/hw/fabric/footprint.hpp"
#include "flitwave/models/topology/hyperx.hpp"
#include "flitwave/tb/io/memory_limit.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {
namespace {

std::string memory_text(double bytes) {
  return bytes < 1e9 ? fmt::format("{:.0f} MB", bytes / 1e6) : fmt::format("{:.1f} GB", bytes / 1e9);
}

/// `needed` is on top of what is held already, such as tables of routes and lists of packets.
void require_memory(const Section& root, std::string_view key, double needed, std::string_view what,
                    std::string_view remedy) {
  if (needed <= spare_memory()) return;
  root.fail(key, fmt::format("{} at least {} of memory, and the limit here is {}; use {}", what,
                             memory_text(memory_in_use() + needed), memory_text(memory_limit()), remedy));
}

void require_fabric_memory(const Section& root, double needed) {
  require_memory(root, "topology", needed, "this fabric needs", "fewer routers, ports, VCs or buffer flits");
}

/// Asks the model for the size of two linked routers with one VC of one flit, and halves it.
double least_bytes_per_router(Model model, unsigned ports) {
  const auto pair = std::make_shared<HyperX>(GridParams{.dimensions = {{2, ports - 1, 1}}});
  if (model == Model::steps) return step_model_bytes(*pair, 0) / 2;
  FabricParams fabric;
  fabric.routing = make_minimal_routing(pair, {});
  fabric.router.vcs = 1;
  fabric.router.buffer_flits = 1;
  return footprint(fabric).total() / 2;
}

void refuse_oversized_steps(const Section& root, const Scenario& scenario) {
  const double spare = spare_memory();
  const Topology& topology = scenario.topology();
  auto packets = static_cast<double>(scenario.traffic.packets.size());
  for (const Flow& flow : scenario.traffic.flows) {
    const std::size_t sources = flow.source_count(topology.terminals());
    packets += static_cast<double>(sources * flow.packets_per_terminal.value_or(1));
  }
  const double needed = step_model_bytes(topology, packets);
  if (needed <= spare && packets < std::numeric_limits<StepId>::max()) return;
  root.fail(step_model_bytes(topology, 0) > spare ? "topology" : "traffic",
            fmt::format("the step model needs about {} for this fabric and its {}, and the limits here "
                        "are {} and 2^32 packets",
                        memory_text(memory_in_use() + needed),
                        counted(static_cast<std::uint64_t>(packets), "packet"), memory_text(memory_limit())));
}

}  // namespace

double spare_memory() { return memory_limit() - memory_in_use(); }

void refuse_oversized_wiring(const Section& root, Model model, double routers, double ports_per_router) {
  if (routers > kMaxRouters || ports_per_router > kMaxPorts || ports_per_router < 2) return;
  require_fabric_memory(root,
                        routers * least_bytes_per_router(model, static_cast<unsigned>(ports_per_router)));
}

void refuse_oversized_traffic(const Section& root, double bytes) {
  require_memory(root, "traffic", bytes, "this collective needs", "fewer nodes or less data");
}

void refuse_oversized(const Section& root, const Scenario& scenario) {
  constexpr double kBytesPerSource = 160;
  if (scenario.model == Model::steps) return refuse_oversized_steps(root, scenario);
  const double sources =
      static_cast<double>(scenario.traffic.drawn_flows().size()) * scenario.topology().terminals();
  const double enough = 10 * memory_limit();  // the estimate may stop here, far over the limit
  const double fabric = footprint(scenario.fabric, enough).total() + sources * kBytesPerSource;
  require_fabric_memory(root, fabric);
  refuse_oversized_traffic(root, fabric + scenario.collective_bytes);
}

}  // namespace flitwave
