// How one scenario of a regression came out.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "flitwave/tb/io/exit_code.hpp"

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

  const OutcomeTraits& traits() const { return kOutcomes[static_cast<std::size_t>(outcome)]; }
  bool failed() const { return traits().group == Group::failure || traits().group == Group::error; }
};

}  // namespace flitwave
