// The command line: its grammar, its help, and the one place where errors become exit codes.
#include <cstdlib>
#include <sstream>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "flitwave/tb/cli/commands.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/out_of_memory.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/io/text.hpp"

// SystemC's library needs this symbol. It is never called: main below replaces SystemC's, and its banner.
extern "C" int sc_main(int /*argc*/, char** /*argv*/) { return flitwave::kExitInternalError; }

namespace flitwave {
namespace {

constexpr const char* kExitCodes = R"(Exit codes:
  0    ran, and every expectation held (saturation is a result, not an error)
  1    an expectation failed
  2    bad input or usage, or an output that cannot be written
  3    deadlock or a failed hardware check, unless expect.status asked for it
  130  interrupted; the results so far are written)";

/// Keeps an empty value, which later versions of CLI11 would take for an option that was not given.
CLI::Option* add_optional(CLI::App& command, const std::string& name, std::optional<std::string>& value,
                          const std::string& help) {
  return command.add_option_function<std::string>(
      name, [&value](const std::string& typed) { value = typed; }, help);
}

void add_output(CLI::App& command, const std::string& name, std::optional<std::string>& path,
                const std::string& help) {
  add_optional(command, name, path, help)->type_name("FILE");
}

void add_out(CLI::App& command, std::string& folder, const std::string& help) {
  command.add_option("--out", folder, help)
      ->required()
      ->type_name("DIR")
      ->check([](const std::string& typed) {
        return typed.empty() || typed.starts_with('-') ? "expected a folder, found " + excerpt(typed) : "";
      });
}

void add_report(CLI::App& command, std::optional<std::string>& page) {
  add_output(command, "--report", page, "Write an HTML report, and its plots as SVG in NAME-plots/");
}

/// Adds a command whose options are parsed into an `Options`, and then given to `execute`.
template <class Options>
std::pair<CLI::App&, Options&> add_command(CLI::App& app, ExitCode& code, const std::string& name,
                                           const std::string& job, ExitCode (*execute)(const Options&)) {
  const auto options = std::make_shared<Options>();
  CLI::App& command = *app.add_subcommand(name, job);
  command.callback([options, execute, &code] { code = execute(*options); });
  if constexpr (std::is_base_of_v<ScenarioOptions, Options>) {
    command.add_option("scenario", options->path, "The scenario, a YAML file")->required()->type_name("FILE");
  }
  if constexpr (std::is_base_of_v<DesignOptions, Options>) {
    command.add_option("scenarios", options->paths, "The designs, each a YAML file")
        ->required()
        ->type_name("FILE");
    command.add_flag("--steps", options->steps, "Use the unit-step model, as a step scenario does by itself");
  }
  if constexpr (std::is_base_of_v<CommonOptions, Options>) {
    command.add_option("--set", options->settings, "Override a dotted key with a YAML value; repeatable")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    add_output(command, "--json", options->json, "Write the results as JSON; - is standard output");
  }
  return {command, *options};
}

/// The folder is optional, so `--twin` may have taken what was meant for the positional option `scenarios`.
void add_twin(CLI::App& command, TwinOption& twin, const std::string& scenarios) {
  add_optional(command, "--twin", twin,
               "Check the RTL against every switch in lock step; with DIR, the sources there")
      ->expected(0, 1)
      ->type_name("[DIR]");
  command.parse_complete_callback([&twin, paths = command.get_option(scenarios)->required(false)] {
    if (twin && !twin->empty() && (paths->empty() || twin->ends_with(".yaml") || twin->ends_with(".yml")))
      paths->add_result(std::exchange(*twin, ""))->run_callback();
    if (paths->empty()) throw CLI::RequiredError(paths->get_name());
  });
}

CLI::Option* add_liberty(CLI::App& command, std::optional<std::string>& liberty) {
  return add_optional(command, "--liberty", liberty, "The standard cells; by default, OSU's for 0.18 um")
      ->type_name("FILE");
}

void add_run(CLI::App& app, ExitCode& code) {
  const auto [command, options] = add_command(app, code, "run", "Simulate a scenario", run_command);
  add_output(command, "--packets", options.packets, "Write each measured packet's times and path as CSV");
  add_output(command, "--waves", options.waves,
             "Write a waveform (.vcd or .fst) and its GTKWave save file; the scenario's waves: chooses "
             "routers and cycles");
  add_report(command, options.report);
  add_twin(command, options.twin, "scenario");
  command.footer(std::string("Example:\n  flitwave run scenarios/hypercube.yaml --set traffic.load=0.5 "
                             "--json results.json\n\n") +
                 kExitCodes);
}

void add_analyze(CLI::App& app, ExitCode& code) {
  const auto [command, options] =
      add_command(app, code, "analyze",
                  "Give bounds, hardware cost and the deadlock verdict, without simulating", analyze_command);
  add_optional(command, "--routes", options.routes, "List this router's routes to every other")
      ->type_name("ROUTER");
}

void add_explain(CLI::App& app, ExitCode& code) {
  const auto [command, options] = add_command(
      app, code, "explain", "Follow one packet hop by hop, and say where its cycles went", explain_command);
  command
      .add_option("--packet", options.packet,
                  "A packet's id, as run --packets lists them; the slowest, of all or of one flow; or the "
                  "one stuck longest")
      ->required()
      ->type_name("ID|slowest|slowest:FLOW|oldest");
  add_output(command, "--waves", options.waves,
             "Write a waveform (.vcd or .fst) of that packet's routers and lifetime");
  command.footer("Example:\n  flitwave explain scenarios/hypercube.yaml --packet slowest --waves slow.fst");
}

template <class Count>
void add_jobs(CLI::App& command, Count& workers, const std::string& help) {
  command.add_option("-j,--jobs", workers, help)->type_name("N")->check(CLI::Range(1, 4096).description(""));
}

void add_regress(CLI::App& app, ExitCode& code) {
  const auto [command, options] =
      add_command(app, code, "regress", "Run scenarios in parallel against their expect:", regress_command);
  command.add_option("paths", options.paths, "Scenarios, or folders to search for .yaml and .yml files")
      ->required()
      ->type_name("PATH");
  add_output(command, "--junit", options.junit, "Write JUnit XML; - is standard output");
  command.add_flag("--update", options.update,
                   "Record the fingerprint of each scenario that otherwise passes");
  add_twin(command, options.twin, "paths");
  add_jobs(command, options.workers, "Scenarios to run at once; by default, one per core");
  command.footer(std::string("Example:\n  flitwave regress scenarios --junit results.xml\n\n") + kExitCodes +
                 "\nA crash counts as 3, and the highest code among the scenarios wins.");
}

void add_sweep(CLI::App& app, ExitCode& code) {
  const auto [command, options] =
      add_command(app, code, "sweep", "Simulate every combination of some designs and values", sweep_command);
  add_out(command, options.out, "The folder for the results; a rerun does only what it lacks");
  command.add_option("--vary", options.varied, "A dotted key and its YAML values; repeatable")
      ->type_name("KEY=a,b,c|KEY=from:to:step")
      ->allow_extra_args(false);
  command.add_flag("--saturation", options.saturation, "Find each configuration's highest stable load")
      ->excludes("--steps");
  add_liberty(command, options.liberty)
      ->needs(command.add_flag("--cost", options.cost, "Add each router's area, clock period and energy"));
  add_jobs(command, options.workers,
           "Points to run at once; by default, one per core, or any number on Slurm");
  CLI::Option* const slurm = command.add_flag("--slurm", options.slurm, "Run as Slurm job arrays");
  command.add_option("--sbatch", options.sbatch, "Pass an option on, as in --sbatch=--time=10; repeatable")
      ->type_name("OPTION")
      ->allow_extra_args(false)
      ->needs(slurm);
  command.footer(
      "Example:\n  flitwave sweep scenarios/hyperx_ugal.yaml --out study --saturation "
      "--vary routing.algorithm=minimal,valiant,ugal");

  const auto [job, file] =
      add_command(app, code, "sweep-task", "One Slurm job of a sweep", sweep_task_command);
  job.group("")->add_option("file", file)->required();
}

void add_compare(CLI::App& app, ExitCode& code) {
  const auto [command, options] =
      add_command(app, code, "compare",
                  "Run two designs on the same seeds, and say whether they really differ", compare_command);
  command
      .add_option("--seeds", options.seeds,
                  "Runs of each design, from the first one's run.seed on; by default 10")
      ->type_name("N")
      ->check(CLI::Range(2, 10'000).description(""));
  add_report(command, options.report);
  add_jobs(command, options.workers, "Runs at once; by default, one per core");
  command.footer("Example:\n  flitwave compare scenarios/mesh.yaml scenarios/torus.yaml --report page.html");
}

void add_rtl(CLI::App& app, ExitCode& code) {
  const auto [command, options] = add_command(
      app, code, "rtl", "Write the router and its fabric in SystemVerilog, with a testbench", rtl_command);
  add_out(command, options.out, "The folder to write");

  const auto [cost, cost_options] = add_command(
      app, code, "cost", "Synthesize the router, for its area, clock period and energy", cost_command);
  add_liberty(cost, cost_options.liberty);
}

void add_import(CLI::App& app, ExitCode& code) {
  const auto [command, path] =
      add_command(app, code, "import", "Print the scenario that is equivalent to a BookSim 2 configuration",
                  import_command);
  command.add_option("config", path, "The configuration file")->required()->type_name("FILE");
  command.footer("Example:\n  flitwave import scenarios/bench/mesh16.cfg > mesh.yaml");
}

void refuse_unknown_command(CLI::App& app, std::string_view typed) {
  std::vector<std::string_view> names;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (command->get_name() == typed) return;
    if (!command->get_group().empty()) names.emplace_back(command->get_name());  // the others are hidden
  }
  throw InputError(fmt::format("unknown command {}; {}", excerpt(typed), suggest(typed, names)));
}

ExitCode execute(int argc, char** argv) {
  CLI::App app("Flitwave: a cycle-accurate SystemC model of a network router.", "flitwave");
  app.set_version_flag("--version", "flitwave " FLITWAVE_VERSION);
  app.footer(kExitCodes);
  app.require_subcommand(0, 1);
  ExitCode code = kExitOk;
  add_run(app, code);
  add_analyze(app, code);
  add_explain(app, code);
  add_command(app, code, "steps", "Route a permutation in the unit-step packet model", steps_command)
      .first.footer(std::string("Example:\n  flitwave steps scenarios/theory/cube_transpose.yaml --set "
                                "topology.dimensions=16 --set expect=none\n\n") +
                    kExitCodes);
  add_regress(app, code);
  add_sweep(app, code);
  add_compare(app, code);
  add_rtl(app, code);
  add_import(app, code);
  add_command(app, code, "schedule", "Plan a conflict-free all-to-all on a regular digraph",
              schedule_command);
  if (argc > 1 && argv[1][0] != '-') refuse_unknown_command(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    write_file("-", text.str());
    return kExitOk;
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + "; see 'flitwave --help'");
  }
  if (!app.get_subcommands().empty()) return code;
  tell_user(app.help());
  return kExitBadInput;
}

[[noreturn]] void exit_out_of_memory() {
  OutputFile::remove_all_unfinished();
  tell_user("flitwave: out of memory\n");
  std::_Exit(kExitBadInput);
}

ExitCode failure_code(const std::exception& error) {
  if (is_out_of_memory(error)) exit_out_of_memory();
  const bool internal = dynamic_cast<const InputError*>(&error) == nullptr;
  tell_user(fmt::format("flitwave: {}{}\n", internal ? "internal error: " : "", error.what()));
  if (internal) return kExitInternalError;
  return dynamic_cast<const Interrupted*>(&error) != nullptr ? kExitInterrupted : kExitBadInput;
}

}  // namespace
}  // namespace flitwave

int main(int argc, char** argv) {
  flitwave::reserve_standard_streams();
  flitwave::exit_on_signals();
  flitwave::on_uncaught_out_of_memory(flitwave::exit_out_of_memory);
  try {
    const flitwave::ExitCode code = flitwave::execute(argc, argv);
    return flitwave::stop_requested() ? flitwave::kExitInterrupted : code;
  } catch (const std::exception& error) {
    return flitwave::failure_code(error);
  }
}
