// Traces chosen routers of a fabric into the user's own sc_trace_file. A signal that carries nothing is x.
#pragma once

#include <vector>

#include <systemc>

#include "flitwave/hw/fabric/fabric.hpp"
#include "flitwave/hw/switch/probe.hpp"

namespace flitwave {

class FabricTrace : public sc_core::sc_module {
 public:
  /// To be built during elaboration, and destroyed before the fabric. Throws ParameterError for an unknown
  /// router.
  FabricTrace(const sc_core::sc_module_name& name, sc_core::sc_trace_file* file, Fabric& fabric,
              const std::vector<RouterId>& routers);

 private:
  void wait_for_switches() { switches_ran_.notify(sc_core::SC_ZERO_TIME); }
  void sample();

  sc_core::sc_in<bool> clk_i_{"clk_i"};
  sc_core::sc_event switches_ran_;
  std::vector<std::unique_ptr<Probe>> probes_;
};

}  // namespace flitwave
