// `flitwave regress`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flitwave/tb/io/exit_code.hpp"
#include "flitwave/tb/io/process_pool.hpp"

namespace flitwave {

struct RegressOptions {
  std::vector<std::string> paths;
  std::optional<std::string> junit;
  bool update = false;
  unsigned workers = usable_cores();
};

ExitCode regress_command(const RegressOptions& options);

}  // namespace flitwave
