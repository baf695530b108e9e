#include "flitwave/tb/sweep/design_file.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/tb/io/checksum.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/yaml/value.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

/// A pipe gives its text only once, and opening a named one again would wait for ever.
void refuse_piped_inputs(const Node& root) {
  for (const Value& name : named_files(root)) {
    if (std::error_code error; fs::is_other(name.path(), error)) {
      name.fail(
          fmt::format("{} is a pipe or a device, which can be read only once, and each run reads "
                      "it again; save it to a file",
                      name.path().string()));
    }
  }
}

/// The path's last `parts`, without its extension.
fs::path path_ending(fs::path path, std::ptrdiff_t parts) {
  path.replace_extension();
  fs::path ending;
  for (auto part = std::ranges::prev(path.end(), parts, path.begin()); part != path.end(); ++part)
    ending /= *part;
  return ending;
}

fs::path distinct_ending(const fs::path& path, std::span<const fs::path> all) {
  for (std::ptrdiff_t parts = 1; parts <= std::distance(path.begin(), path.end()) + 1; ++parts) {
    const auto clashes = [&](const fs::path& other) {
      return other != path && path_ending(other, parts) == path_ending(path, parts);
    };
    if (std::ranges::none_of(all, clashes)) return path_ending(path, parts);
  }
  return path;
}

}  // namespace

Scenario DesignFile::read(Settings settings) const {
  settings.emplace_back("expect=none");
  Document changed = with_settings(document, settings);
  refuse_piped_inputs(*changed.root);
  return read_scenario(std::move(changed), model);
}

std::vector<std::string> design_names(std::span<const std::string> paths) {
  std::vector<fs::path> normal(paths.size());
  std::ranges::transform(paths, normal.begin(), [](const fs::path& path) { return path.lexically_normal(); });
  std::vector<std::string> names(paths.size());
  std::ranges::transform(normal, names.begin(), [&](const fs::path& path) {
    return printable(distinct_ending(path, normal).string());
  });
  return names;
}

std::vector<DesignFile> open_designs(std::span<const std::string> paths, const Settings& settings,
                                     bool steps) {
  const std::vector<std::string> names = design_names(paths);
  std::vector<DesignFile> designs;
  for (const std::string& path : paths) {
    const std::string text = read_scenario_text(path);
    DesignFile design{names[designs.size()], assemble_document(text, path, settings)};
    // The model is chosen here, because `read` drops `expect:`, which may be all that marks a step scenario.
    if (steps || own_model(text, path, settings) == Model::steps) design.model = Model::steps;
    if (!designs.empty() && design.model != designs.front().model) {
      throw InputError(
          fmt::format("{} is a step scenario and {} is not, so their results have nothing in common; "
                      "--steps runs both in the step model",
                      design.model ? path : paths.front(), design.model ? paths.front() : path));
    }
    const Settings place{fs::current_path(), path};  // which relative paths depend on
    design.identity = digest(fmt::format("{} {} {} {}", place, settings, steps, text));
    designs.push_back(std::move(design));
  }
  return designs;
}

}  // namespace flitwave
