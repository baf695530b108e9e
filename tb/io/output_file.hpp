// An output that is either written whole or not at all.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace flitwave {

/// Writes beside the target and renames on `commit`, so a failure leaves any earlier file as it was. "-" is
/// standard output; it, devices and pipes are written directly. Every failure throws InputError.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);

  /// Finds a full disk. Flush all files that belong together before committing any.
  void flush();
  void commit();

 private:
  [[noreturn]] void fail(int error) const;

  std::filesystem::path name_;
  std::filesystem::path target_;
  std::filesystem::path staging_;  // empty if writing directly, or once committed
  std::FILE* file_ = nullptr;
};

void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace flitwave
