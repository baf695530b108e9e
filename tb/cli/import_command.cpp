#include "flitwave/tb/cli/import_command.hpp"

#include <algorithm>

#include "flitwave/tb/import/booksim_import.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/scenario/yaml/document.hpp"

namespace flitwave {

ExitCode import_command(const ImportOptions& options) {
  const ImportedScenario imported = import_booksim(read_scenario_text(options.path), options.path);
  std::ranges::for_each(imported.notes, warn_user);
  write_file("-", imported.yaml);
  return kExitOk;
}

}  // namespace flitwave
