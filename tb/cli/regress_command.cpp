
#include <map>

#include <fmt/format.h>

#include "flitwave/tb/cli/commands.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/status_line.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/regress/report.hpp"
#include "flitwave/tb/regress/suite.hpp"

namespace flitwave {

ExitCode regress_command(const RegressOptions& options) {
  const Suite suite = find_suite(options.paths);
  OutputFile standard_output("-");
  handle_signals();
  std::optional<OutputFile> junit;
  if (options.junit) {
    if (options.junit->starts_with("--"))
      throw InputError(fmt::format("--junit: expected a file to write, found the option {}", *options.junit));
    if (suite.inputs.contains(real_path(*options.junit)))
      throw InputError(
          fmt::format("cannot write {}: it is also a scenario, or a file that one names", *options.junit));
    junit.emplace(*options.junit);
    standard_output.defer_failure([](const std::string& /*message*/, int /*error*/) { return true; });
  }

  StatusLine status;
  const auto print = [&](const std::string& text) {
    status.clear();
    if (junit && is_standard_output(*options.junit)) return tell_user(text);
    standard_output.write(text);
    standard_output.flush();
  };
  const auto run = [&](std::size_t index) {
    return RegressJob{.file = suite.files[index],
                      .is_base = suite.bases.contains(real_path(suite.files[index])),
                      .update = options.update,
                      .twin = options.twin,
                      .failures = folder_beside(options.junit) / "flitwave-failures"}
        .run();
  };

  // The cases are reported in the suite's order, whatever the order in which they end.
  std::vector<Case> reported;
  std::map<std::size_t, Case> held_back;  // by index in the suite
  const auto report = [&](std::size_t index, const JobResult& result) {
    held_back[index] = {suite.files[index], verdict_of(result), result.seconds};
    while (const auto next = held_back.extract(reported.size())) {
      const Case& each = reported.emplace_back(std::move(next.mapped()));
      print(case_text(each));
      for (const std::string& warning : each.verdict.warnings)
        warn_user(fmt::format("{}: {}", each.file.string(), warning));
    }
  };
  const auto show_progress = [&] {
    if (!status.due()) return;
    status.show(fmt::format("{} of {} done in {:.0f} s", reported.size() + held_back.size(),
                            counted(suite.files.size(), "scenario"), status.elapsed_seconds()));
  };
  run_in_processes({suite.files.size(), run, report, show_progress}, options.workers);

  print(count_text(reported) + '\n');
  if (junit) {
    junit->write(junit_xml(reported));
    junit->commit();
  }
  standard_output.commit();
  return exit_code_of(reported);
}

}  // namespace flitwave
