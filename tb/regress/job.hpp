// What a regression does with one scenario, in that scenario's own process.
#pragma once

#include <filesystem>
#include <string>

#include "flitwave/tb/io/process_pool.hpp"
#include "flitwave/tb/regress/verdict.hpp"

namespace flitwave {

struct RegressJob {
  std::filesystem::path file;
  bool is_base = false;  // another scenario extends it
  bool update = false;
  std::filesystem::path failures;  // the folder for the waveform of a deadlock or a failed check

  /// Simulates, judges and, if asked, records the fingerprint. The text is for `verdict_of`.
  std::string run() const;
};

Verdict verdict_of(const JobResult& result);

}  // namespace flitwave
