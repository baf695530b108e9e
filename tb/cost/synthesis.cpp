#include "flitwave/tb/cost/synthesis.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "flitwave/tb/io/checksum.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/rtl/sources.hpp"
#include "flitwave/tb/rtl/tools.hpp"

namespace flitwave {
namespace {

constexpr std::string_view kTimingScript =
#include "tb/cost/timing.inc"
    ;

/// ABC is told that a small buffer drives each input of a block, and that each output drives four of them.
std::string abc_constraints(const Liberty& liberty) {
  double load_pf = 0;
  for (const LibertyGroup& pin : liberty.buffer().groups)
    load_pf += pin.kind == "pin" && pin.text("direction") == "input" ? 4 * liberty.capacitance_pf(pin) : 0;
  return fmt::format("set_driving_cell {}\nset_load {:f}\n", liberty.buffer().name, 1e3 * load_pf);
}

void read_timing(const std::string& output, Synthesis& synthesis) {
  for (const std::string& line : split(output, '\n')) {
    const std::string rest = line.substr(line.find(' ') + 1);
    if (line.starts_with("Error")) throw InputError(tool_failure("sta failed", output));
    if (line.starts_with("period ")) synthesis.period_ns = parse_number(rest).value_or(0);
    if (line.starts_with("slew ")) synthesis.slew_ns = parse_number(rest).value_or(0);
    if (!line.starts_with("through ") || rest == "clk_i") continue;
    const std::string block = block_of(rest).empty() ? rest.substr(0, rest.find('[')) : block_of(rest);
    if (synthesis.critical_path.empty() || synthesis.critical_path.back() != block)
      synthesis.critical_path.push_back(block);
  }
  if (synthesis.period_ns <= 0 || synthesis.slew_ns <= 0)
    throw InputError(tool_failure("sta found no timing", output));
}

Synthesis run_flow(const RtlFiles& files, const Liberty& liberty) {
  const ScratchFolder scratch;
  write_rtl_folder(scratch.path(), files);
  write_file(scratch.path() / "cells.lib", liberty.text());
  std::string read = "read_verilog -defer -sv " + files.at(kRtlFileList);
  std::ranges::replace(read, '\n', ' ');
  run_tool({"yosys", "-q", "-p", read, "-p", "script synthesis.ys"}, scratch.path());

  Synthesis synthesis{read_whole_file(scratch.path() / "netlist.blif")};
  if (const std::size_t unmapped = synthesis.blif.find(".gate $"); unmapped != std::string::npos)
    liberty.cell(split(synthesis.blif.substr(unmapped, 99), ' ')[1]);  // which throws
  read_timing(run_tool({"sta", "-no_init", "-no_splash", "-exit", "timing.tcl"}, scratch.path()), synthesis);
  return synthesis;
}

}  // namespace

void require_synthesis_tools() {
  require_tool("yosys", "yosys");
  require_tool("sta", "opensta");
}

Synthesis synthesize(const RtlDesign& design, const Liberty& liberty) {
  require_synthesis_tools();
  RtlFiles files = rtl_files(design.router_parameters());
  files["abc.constr"] = abc_constraints(liberty);
  files["timing.tcl"] = kTimingScript;
  std::string inputs =
      run_tool({"yosys", "-V"}, {}) + run_tool({"sta", "-version"}, {}) + digest(liberty.text());
  for (const auto& [name, text] : files) inputs += text;

  const std::filesystem::path file = cached_file(inputs, ".json", [&] {
    tell_user("Synthesizing the router with Yosys\n");
    const Synthesis made = run_flow(files, liberty);
    return json_line({made.blif, made.period_ns, made.slew_ns, made.critical_path});
  });
  const Json kept = Json::parse(read_whole_file(file), nullptr, false);
  if (kept.is_discarded())
    throw InputError(fmt::format("{} is damaged. Delete it to synthesize again", file.string()));
  return {kept.at(0), kept.at(1), kept.at(2), kept.at(3)};
}

std::string block_of(std::string_view name) {
  const std::size_t start = name.find("u_");
  return start == std::string_view::npos
             ? ""
             : std::string(name.substr(start + 2, name.find('.', start) - start - 2));
}

}  // namespace flitwave
