// An output that is either written whole or not at all.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace flitwave {

/// Writes beside the target and renames on `commit`, so a failure leaves any earlier file as it was. A stream
/// is written directly; once a stop is requested, one that nobody reads is cut short with a warning, so that
/// other outputs can be finished. Every failure throws InputError.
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

  /// For a process that must end without unwinding.
  static void remove_all_unfinished();

 private:
  void open_beside_target();
  void send(std::string_view text);
  [[noreturn]] void fail(int error) const;

  std::filesystem::path name_;
  std::filesystem::path target_;
  std::filesystem::path staging_;  // empty if writing directly, or once committed
  int descriptor_ = -1;
  std::string unwritten_;
  bool cut_short_ = false;
};

void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace flitwave
