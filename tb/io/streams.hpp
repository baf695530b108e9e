// Outputs that are not files: standard output, descriptors, pipes and devices.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace flitwave {

/// "-", or another name for it such as /dev/stdout.
bool is_standard_output(const std::filesystem::path& path);

/// Whether the path must be written directly, because no file can be renamed over it.
bool is_stream(const std::filesystem::path& path);

/// Absolute and without links, for comparing. One that cannot be resolved, such as a pipe's, stands for
/// itself.
std::filesystem::path real_path(const std::filesystem::path& path);

/// Where files that go with an output belong: its folder, or the current one for a stream or for none.
std::filesystem::path folder_beside(const std::optional<std::string>& output);

/// Waits for a FIFO to have a reader, or throws Interrupted. Returns a descriptor, or -1 with `errno` set.
int open_stream(const std::filesystem::path& path);

/// Returns 0 or an error number. That is EINTR if a stop is requested, and the reader has left or is stuck.
int write_fully(int descriptor, std::string_view text);

/// Writes to standard error. A failure is ignored, as there is nowhere to report it.
void tell_user(std::string_view text);
void warn_user(std::string_view warning);

/// Opens /dev/null in place of any closed standard stream. Otherwise the next file to be opened would take
/// that descriptor, and receive the stream's text.
void reserve_standard_streams();

}  // namespace flitwave
