// Outputs that are not files: standard output, descriptors, pipes and devices.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace flitwave {

/// "-", or another name for it such as /dev/stdout.
bool is_standard_output(const std::filesystem::path& path);

/// A stream is written directly. It cannot be replaced whole, and nothing goes beside it.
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

/// To standard error, where a failure has nobody to be told to.
void tell_user(std::string_view text);
void warn_user(std::string_view warning);

/// Keeps the number of a closed standard stream from going to a file, which would get that stream's text.
void reserve_standard_streams();

}  // namespace flitwave
