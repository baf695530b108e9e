#include "flitwave/tb/rtl/sources.hpp"

#include <fmt/format.h>

#include "flitwave/models/core/named.hpp"
#include "flitwave/tb/io/checksum.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/rtl/tools.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

constexpr auto kRtlSources = std::to_array<Named<std::string_view>>({
#include "hw/rtl/all.inc"
});

/// This file has a line for each that was written, which tells them from the user's own and edited ones.
constexpr const char* kManifest = ".flitwave-rtl";

std::string manifest_line(std::string_view name, std::string_view text) {
  return fmt::format("{} {}\n", digest(text), name);
}

}  // namespace

RtlFiles rtl_files(const std::string& parameters) {
  RtlFiles files{{kRtlParameters, parameters}};
  std::string list = fmt::format("{}\nfw.sv\n", kRtlParameters);  // the modules need these first
  for (const auto& [name, text] : kRtlSources) {
    files.emplace(name, text);
    if (name.starts_with("flitwave_")) list.append(name) += '\n';
  }
  files[kRtlFileList] = list;
  return files;
}

bool is_as_written(const fs::path& folder, const std::string& name) {
  std::error_code error;
  return fs::is_regular_file(folder / kManifest, error) && fs::is_regular_file(folder / name, error) &&
         read_whole_file(folder / kManifest).find(manifest_line(name, read_whole_file(folder / name))) !=
             std::string::npos;
}

void write_rtl_folder(const fs::path& folder, const RtlFiles& files) {
  std::error_code error;
  std::string manifest;
  for (const auto& [name, text] : files) {
    manifest += manifest_line(name, text);
    const fs::path path = folder / name;
    if (!fs::exists(fs::symlink_status(path, error)) || is_as_written(folder, name)) continue;
    if (fs::is_regular_file(path, error) && read_whole_file(path) == text) continue;
    throw InputError(fmt::format(
        "cannot write {}: it has been edited, or is not ours. Remove it, or choose another folder",
        path.string()));
  }
  std::deque<OutputFile> outputs;
  for (const auto& [name, text] : files) {
    fs::create_directories((folder / name).parent_path(), error);
    if (error) throw InputError(fmt::format("cannot write {}: {}", folder.string(), error.message()));
    outputs.emplace_back(folder / name).write(text);
  }
  outputs.emplace_back(folder / kManifest).write(manifest);
  commit_together(outputs);
}

}  // namespace flitwave
