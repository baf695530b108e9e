// The files of hw/rtl, which are built into the program, and the folders that it writes of them.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace flitwave {

inline constexpr const char* kRtlFileList = "files.f";
inline constexpr const char* kRtlParameters = "fw_params.sv";

/// Texts by their paths within a folder.
using RtlFiles = std::map<std::string, std::string>;

/// Everything in hw/rtl, with these parameters and the list of sources.
RtlFiles rtl_files(const std::string& parameters);

/// Writes all the files or none. Throws InputError rather than replace one that the user made or edited.
void write_rtl_folder(const std::filesystem::path& folder, const RtlFiles& files);

/// Whether a file in the folder is still as `write_rtl_folder` left it.
bool is_as_written(const std::filesystem::path& folder, const std::string& name);

}  // namespace flitwave
