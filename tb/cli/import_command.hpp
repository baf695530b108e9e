// `flitwave import`.
#pragma once

#include <string>

#include "flitwave/tb/io/exit_code.hpp"

namespace flitwave {

struct ImportOptions {
  std::string path;
};

ExitCode import_command(const ImportOptions& options);

}  // namespace flitwave
