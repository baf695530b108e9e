#include <algorithm>

#include "flitwave/tb/cli/commands.hpp"
#include "flitwave/tb/import/booksim_import.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/scenario/yaml/document.hpp"

namespace flitwave {

ExitCode import_command(const std::string& config_path) {
  const ImportedScenario imported = import_booksim(read_scenario_text(config_path), config_path);
  std::ranges::for_each(imported.notes, warn_user);
  write_file("-", imported.yaml);
  return kExitOk;
}

}  // namespace flitwave
