#include "flitwave/tb/regress/suite.hpp"

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/yaml/document.hpp"
#include "flitwave/tb/scenario/yaml/value.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

bool is_yaml(const fs::path& file) {
  const std::string extension = canonical_name(file.extension().string());
  return extension == ".yaml" || extension == ".yml";
}

/// Follows links to folders, but enters each folder once.
void search(const fs::path& folder, std::set<fs::path>& entered, std::vector<fs::path>& found) {
  if (!entered.insert(real_path(folder)).second) return;
  const std::set<fs::directory_entry> sorted(fs::directory_iterator(folder), {});
  for (const fs::directory_entry& entry : sorted) {
    if (std::error_code broken_link; entry.is_directory(broken_link)) {
      search(entry.path(), entered, found);
    } else if (is_yaml(entry.path())) {
      found.push_back(entry.path());
    }
  }
}

std::vector<fs::path> files_at(const fs::path& path) try {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) throw InputError(fmt::format("cannot read {}: {}", path.string(), error.message()));
  if (!fs::is_directory(status)) return {path};
  std::set<fs::path> entered;
  std::vector<fs::path> found;
  search(path, entered, found);
  if (found.empty()) throw InputError(fmt::format("no scenario (.yaml or .yml) in {}", path.string()));
  return found;
} catch (const fs::filesystem_error& failure) {
  throw InputError(fmt::format("cannot read {}: {}", failure.path1().string(), failure.code().message()));
}

void note_inputs(const fs::path& file, Suite& suite) {
  suite.inputs.insert(real_path(file));
  if (std::error_code error; !fs::is_regular_file(file, error)) return;  // a pipe can be read only once
  try {
    const Document document = assemble_document(read_scenario_text(file), file, {});
    for (const fs::path& base : std::span(document.files).subspan(1)) suite.bases.insert(real_path(base));
    for (const Value& name : named_files(*document.root)) suite.inputs.insert(real_path(name.path()));
  } catch (const InputError&) {
    // The scenario's own run will report the error.
  }
}

}  // namespace

Suite find_suite(std::span<const std::string> paths) {
  Suite suite;
  // One file linked into two folders is two scenarios, as it extends a base in each.
  std::set<std::pair<fs::path, fs::path>> seen;
  for (const std::string& path : paths) {
    for (const fs::path& file : files_at(path)) {
      if (!seen.emplace(real_path(fs::absolute(file).parent_path()), real_path(file)).second) continue;
      const bool looks_like_an_option = file.string().starts_with('-');
      suite.files.push_back(looks_like_an_option ? "." / file : file);
      note_inputs(suite.files.back(), suite);
    }
  }
  suite.inputs.insert(suite.bases.begin(), suite.bases.end());
  return suite;
}

}  // namespace flitwave
