#include "flitwave/hw/probe/fabric_trace.hpp"

#include <fmt/format.h>

#include "flitwave/hw/link/process.hpp"
#include "flitwave/models/core/parameter_error.hpp"

namespace flitwave {

FabricTrace::FabricTrace(const sc_core::sc_module_name& name, sc_core::sc_trace_file* file, Fabric& fabric,
                         const std::vector<RouterId>& routers)
    : sc_module(name) {
  for (const RouterId id : routers) {
    if (id >= fabric.topology().routers())
      throw ParameterError("routers", fmt::format("there is no router {}", id));
  }
  clk_i_(fabric.clk_i);
  sc_trace(file, fabric.clk_i, fmt::format("{}.clk", fabric.name()));
  sc_trace(file, fabric.rst_i, fmt::format("{}.rst", fabric.name()));
  for (const RouterId id : routers) {
    for (const Signal& signal : probes_.emplace_back(fabric.router(id).make_probe())->signals()) {
      sc_core::sc_trace(file, *signal.value, fmt::format("{}.{}", fabric.name(), signal.name),
                        static_cast<int>(signal.width));
    }
  }

  FLITWAVE_HAS_PROCESS(FabricTrace);
  SC_METHOD(wait_for_switches);
  sensitive << clk_i_.pos();
  dont_initialize();
  SC_METHOD(sample);
  sensitive << switches_ran_;
  dont_initialize();
}

void FabricTrace::sample() {
  for (const std::unique_ptr<Probe>& probe : probes_) probe->sample();
}

}  // namespace flitwave
