#include <fmt/format.h>

#include "flitwave/tb/cli/scenario_io.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/rtl/sources.hpp"
#include "flitwave/tb/rtl/vectors.hpp"
#include "flitwave/tb/stats/results_json.hpp"

namespace flitwave {

ExitCode rtl_command(const RtlOptions& options) {
  const Scenario scenario = load_with_warnings(options);
  const RtlDesign design(scenario);
  design.require_small_fabric("the RTL's testbench");
  handle_signals();
  Outputs outputs(options, scenario);

  RtlFiles files = rtl_files(design.parameters());
  const Vectors vectors = record_vectors(design, Simulation::elaborate(scenario));
  if (stop_requested()) throw Interrupted("interrupted before the RTL was written");
  if (vectors.flits == 0) warn_user("the scenario delivers no flit, so the testbench has nothing to check");
  files["vectors.txt"] = vectors.text;
  const std::filesystem::path folder = options.out;
  for (const auto& [name, text] : files) outputs.claim(folder / name);
  write_rtl_folder(folder, files);

  Json json = result_header(scenario.resolved);
  json["vectors"] = {{"cycles", vectors.cycles}, {"flits", vectors.flits}};
  outputs.finish(
      json, fmt::format("Wrote a router of {} and its {} to {}, with vectors for {} in {}\nIts README.md "
                        "says how to test and prove it\n",
                        counted(design.ports(), "port"), design.grid.description(), printable(options.out),
                        counted(vectors.flits, "flit"), counted(vectors.cycles, "cycle")));
  return kExitOk;
}

}  // namespace flitwave
