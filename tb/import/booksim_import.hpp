#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace flitwave {

struct ImportedScenario {
  std::string yaml;
  std::vector<std::string> notes;  // on settings that may surprise; also comments in the YAML
};

/// The scenario that is equivalent to a BookSim 2 configuration. Throws InputError for one that has none.
ImportedScenario import_booksim(std::string_view text, const std::string& file_name);

}  // namespace flitwave
