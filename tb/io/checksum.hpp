// Hashes that tell whether a text, a file or this program has changed.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace flitwave {

/// A hash in hexadecimal, long enough to name a file by.
std::string digest(std::string_view text);

/// Empty unless the path is a regular file that can be read.
std::string file_checksum(const std::filesystem::path& path);

/// Of the executable that is running, even if a build has replaced it since. Throws InputError.
const std::string& program_checksum();

}  // namespace flitwave
