#include <cerrno>
#include <map>

#include <fmt/format.h>

#include "flitwave/tb/cli/commands.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/status_line.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/regress/job.hpp"
#include "flitwave/tb/regress/report.hpp"
#include "flitwave/tb/regress/suite.hpp"

namespace flitwave {
namespace {

class Regression {
 public:
  explicit Regression(const RegressOptions& options) : options_(options), suite_(options.paths) {}

  ExitCode run() {
    handle_signals();
    if (options_.junit) open_junit(*options_.junit);
    run_in_processes({.count = suite_.files().size(),
                      .run = [this](std::size_t index) { return job(index).run(); },
                      .ended = [this](std::size_t index, const JobResult& result) { add(index, result); },
                      .waiting = [this] { show_progress(); }},
                     options_.workers);
    print(count_text(reported_) + '\n');
    if (junit_) {
      junit_->write(junit_xml(reported_));
      junit_->commit();
    }
    standard_output_.commit();
    return exit_code_of(reported_);
  }

 private:
  void open_junit(const std::string& path) {
    if (path.starts_with("--"))
      throw InputError(fmt::format("--junit: expected a file to write, found the option {}", path));
    if (suite_.reads(path))
      throw InputError(fmt::format("cannot write {}: it is also a scenario or a trace", path));
    junit_.emplace(path);
    standard_output_.defer_failure([](const std::string& /*message*/, int /*error*/) { return true; });
  }

  RegressJob job(std::size_t index) const {
    const std::filesystem::path& file = suite_.files()[index];
    return {.file = file,
            .is_base = suite_.extends(file),
            .update = options_.update,
            .failures = folder_beside(options_.junit) / "flitwave-failures"};
  }

  /// Reports the cases in the suite's order, whatever the order in which they end.
  void add(std::size_t index, const JobResult& result) {
    const std::filesystem::path& file = suite_.files()[index];
    const Verdict verdict = verdict_of(result);
    not_yet_reported_[index] = {file,
                                fmt::format("{} {} {}", shell_word(program_invocation_name), verdict.command,
                                            shell_word(file.string())),
                                verdict, result.seconds};
    while (const auto next = not_yet_reported_.extract(reported_.size())) {
      const Case& each = reported_.emplace_back(std::move(next.mapped()));
      print(case_text(each));
      for (const std::string& warning : each.verdict.warnings)
        warn_user(fmt::format("{}: {}", each.file.string(), warning));
    }
  }

  void show_progress() {
    if (!status_.due()) return;
    status_.show(fmt::format("{} of {} done in {:.0f} s", reported_.size() + not_yet_reported_.size(),
                             counted(suite_.files().size(), "scenario"), status_.elapsed_seconds()));
  }

  void print(const std::string& text) {
    status_.clear();
    if (options_.junit && is_standard_output(*options_.junit)) {
      tell_user(text);
    } else {
      standard_output_.write(text);
      standard_output_.flush();
    }
  }

  const RegressOptions& options_;
  Suite suite_;
  std::optional<OutputFile> junit_;
  OutputFile standard_output_{"-"};
  StatusLine status_;
  std::vector<Case> reported_;
  std::map<std::size_t, Case> not_yet_reported_;  // by index in the suite
};

}  // namespace

ExitCode regress_command(const RegressOptions& options) { return Regression(options).run(); }

}  // namespace flitwave
