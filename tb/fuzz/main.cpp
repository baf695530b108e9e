// The libFuzzer entry for each reader, which FLITWAVE_READER picks. scripts/fuzz runs it in a scratch folder.
// An input may be accepted, or refused with InputError; any other end is a finding.
#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <stdexcept>

#include <nlohmann/json.hpp>

#include "flitwave/tb/import/booksim_import.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/plugin/library.hpp"
#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/scenario/yaml/parser.hpp"
#include "flitwave/tb/trace/trace.hpp"

namespace flitwave {
namespace {

bool names_another_folder(const NodePtr& node) {
  return std::ranges::any_of(node->entries, [](const Entry& entry) {
    const bool is_path =
        entry.key == "extends" || entry.key == "trace" || entry.key == "job" || entry.key == "file";
    return (is_path && entry.value->text.find('/') != std::string::npos) || names_another_folder(entry.value);
  });
}

/// Results carry the scenario with its defaults filled in, and that must mean the same when it is read.
void require_round_trip(const Scenario& scenario) {
  const std::string text = json_line(scenario.resolved);
  try {
    if (json_line(parse_scenario(text, "resolved.yaml", {}, scenario.model).resolved) != text)
      throw std::logic_error("this changes when it is read again: " + text);
  } catch (const InputError& error) {
    throw std::logic_error(std::string(error.what()) + ", on reading again " + text);
  }
}

void fuzz_scenario(const std::string& text) {
  constexpr RouterId kMostRoutersToPlanFor = 16;
  const bool may_hold_a_slash = text.find_first_of("/\\") != std::string::npos;
  if (may_hold_a_slash && names_another_folder(parse_yaml(text, std::make_shared<Source>()))) return;
  const Scenario scenario = parse_scenario(text, "input.yaml", {}, kOwnModel);
  require_round_trip(scenario);
  if (scenario.resolved.contains("schedule") && scenario.topology().routers() <= kMostRoutersToPlanFor)
    scenario.plan_schedule();
}

void write_input(const std::filesystem::path& path, const std::string& text) {
  std::filesystem::remove(path);  // a file system may wait for the disk when a file is overwritten
  std::ofstream(path, std::ios::binary) << text;
}

void fuzz_trace(const std::string& text) {
  write_input("input.trace", text);
  Traffic traffic;
  load_trace("input.trace", {.terminals = 64, .flit_bytes = 16, .last_cycle = 1'000'000'000'000}, traffic);
}

void fuzz_goal(const std::string& text) {
  write_input("input.goal", text);
  require_round_trip(
      parse_scenario("{topology: {kind: hypercube, dimensions: 3}, traffic: {job: input.goal}}", "job.yaml"));
}

void fuzz_edges(const std::string& text) {
  write_input("input.edges", text);
  const std::string directed = text.size() % 2 == 0 ? "false" : "true";
  require_round_trip(
      parse_scenario("topology: {kind: graph, file: input.edges, directed: " + directed + "}", "graph.yaml"));
}

void fuzz_booksim(const std::string& text) {
  const bool may_name_another_folder =
      canonical_name(text).find("network_file") != std::string::npos && text.find('/') != std::string::npos;
  if (!may_name_another_folder) import_booksim(text, "input.cfg");
}

void fuzz_chosen_reader(const std::string& text) {
  static const std::map<std::string_view, void (*)(const std::string&)> kReaders{{"scenario", fuzz_scenario},
                                                                                 {"trace", fuzz_trace},
                                                                                 {"goal", fuzz_goal},
                                                                                 {"edges", fuzz_edges},
                                                                                 {"booksim", fuzz_booksim}};
  const char* const name = std::getenv("FLITWAVE_READER");
  if (name == nullptr || !kReaders.contains(name))
    throw std::invalid_argument("set FLITWAVE_READER to scenario, trace, goal, edges or booksim");
  kReaders.at(name)(text);
}

}  // namespace
}  // namespace flitwave

// The kernel's library refers to this, though libFuzzer's main never calls it.
extern "C" int sc_main(int /*argc*/, char** /*argv*/) { return EXIT_FAILURE; }

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  return setenv(flitwave::kNoPluginsVariable, "1", 1);  // or an input could name a library, and so run it
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    flitwave::fuzz_chosen_reader({data, size});
  } catch (const flitwave::InputError&) {
    return 0;
  }
  return 0;
}
