// A fabric traced into the kernel's own trace file, as in a user's testbench.
#include <gmock/gmock.h>

#include "flitwave/hw/probe/fabric_trace.hpp"
#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/routing/algorithms.hpp"
#include "hw/fabric_rig.hpp"
#include "models/helpers.hpp"
#include "tb/waves_reader.hpp"

namespace flitwave::probe_test {
namespace {

TEST(FabricTrace, WritesEachFlitToAUsersTraceFileInItsCycle) {
  const Folder folder;
  sc_core::sc_trace_file* const file = sc_core::sc_create_vcd_trace_file((folder.path() / "own").c_str());
  file->set_time_unit(1, sc_core::SC_PS);
  std::optional<FabricTrace> trace;
  FabricRig rig({make_minimal_routing(cube_of(1), {}), {}}, [&](Fabric& fabric) {
    EXPECT_THROW(FabricTrace("refused", file, fabric, {2}), ParameterError);
    trace.emplace("trace", file, fabric, std::vector<RouterId>{1});
  });
  rig.send(0, 1, 2);
  rig.run(20);
  sc_core::sc_close_vcd_trace_file(file);
  trace.reset();

  // The rig spends one period in reset. The head reaches the second router in cycle 2 + 5.
  constexpr Cycle kHead = 1 + 2 + 5;
  const ReadBack dump(folder, "own.vcd", 2000);
  EXPECT_FALSE(dump.has_router(0));
  EXPECT_EQ(dump.active("rst", 0), (Timeline{{0, 1}}));
  EXPECT_EQ(dump.active("router_1.port_1.in_kind"), (Timeline{{kHead, 1}, {kHead + 1, 2}}));
  EXPECT_EQ(dump.active("router_1.port_1.switch_grant", 0), (Timeline{{kHead + 2, 1}, {kHead + 3, 1}}));
  EXPECT_EQ(dump.active("router_1.port_0.out_destination"), (Timeline{{kHead + 4, 1}, {kHead + 5, 1}}));
}

TEST(FabricTrace, ADeflectionSwitchShowsNothingFromBeforeAReset) {
  const Folder folder;
  sc_core::sc_trace_file* const file = sc_core::sc_create_vcd_trace_file((folder.path() / "own").c_str());
  file->set_time_unit(1, sc_core::SC_PS);
  std::optional<FabricTrace> trace;
  const RouterParams router{.switching = Switching::deflection, .vcs = 1, .pipeline = {.vc_alloc = 0}};
  FabricRig rig({make_minimal_routing(cube_of(1), {}), router},
                [&](Fabric& fabric) { trace.emplace("trace", file, fabric, std::vector<RouterId>{0}); });
  rig.run(10);
  rig.send(0, 1, 1);
  rig.run(3);  // the flit has its port, and is in the pipeline
  rig.reset();
  rig.send(0, 1, 1);
  rig.run(20);
  sc_core::sc_close_vcd_trace_file(file);
  trace.reset();

  // Each reset takes a period. A flit reaches the first router in 2 cycles, and leaves it 3 later.
  constexpr Cycle kRestart = 1 + 10 + 3 + 1;
  const ReadBack dump(folder, "own.vcd", 2000);
  EXPECT_EQ(dump.active("router_0.port_0.in_valid", 0), (Timeline{{1 + 10 + 2, 1}, {kRestart + 2, 1}}));
  EXPECT_EQ(dump.active("router_0.port_1.out_valid", 0), (Timeline{{kRestart + 2 + 3, 1}}));
}

}  // namespace
}  // namespace flitwave::probe_test
