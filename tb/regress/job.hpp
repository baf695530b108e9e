// What a regression does with one scenario, in that scenario's own process, and how it came out.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "flitwave/tb/io/exit_code.hpp"
#include "flitwave/tb/io/process_pool.hpp"

namespace flitwave {

enum class Outcome : std::uint8_t { passed, base, unmet, invalid, hardware, crashed, stopped };

/// The groups of the closing count and of JUnit.
enum class Group : std::uint8_t { passed, skipped, failure, error };

struct OutcomeTraits {
  const char* label;
  Group group;
  ExitCode exit_code;
};

/// In the order of Outcome.
inline constexpr std::array<OutcomeTraits, 7> kOutcomes{{
    {"PASS", Group::passed, kExitOk},
    {"BASE", Group::skipped, kExitOk},
    {"FAIL", Group::failure, kExitExpectationFailed},
    {"ERROR", Group::error, kExitBadInput},
    {"FAIL", Group::failure, kExitHardwareFailed},
    {"CRASH", Group::error, kExitHardwareFailed},
    {"STOP", Group::skipped, kExitInterrupted},
}};

struct Verdict {
  Outcome outcome = Outcome::stopped;
  std::string message;  // may be several lines
  std::vector<std::string> warnings;
  std::string command = "run";                               // the subcommand that runs it again
  std::vector<std::pair<std::string, std::string>> metrics;  // by dotted result name, if it ran
  std::string options;                                       // that the subcommand needs, after the scenario

  const OutcomeTraits& traits() const { return kOutcomes[static_cast<std::size_t>(outcome)]; }
  bool failed() const { return traits().group == Group::failure || traits().group == Group::error; }
};

struct RegressJob {
  std::filesystem::path file;
  bool is_base = false;  // another scenario extends it
  bool update = false;
  std::optional<std::string> twin;  // the folder of RTL to run in lock step, which is empty for our own
  std::filesystem::path failures;   // the folder for the waveform of a deadlock or a failed check

  /// Simulates, judges and, if asked, records the fingerprint. The text is for `verdict_of`.
  std::string run() const;
};

Verdict verdict_of(const JobResult& result);

/// A scenario's text with its own `expect.fingerprint` set. Throws InputError, which calls the text `name`,
/// unless the edited text parses to the same tree in all but that.
std::string with_fingerprint(const std::string& text, const std::string& name,
                             const std::string& fingerprint);

}  // namespace flitwave
