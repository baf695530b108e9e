// An output that is either written whole or not at all.
#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "flitwave/tb/io/part_file.hpp"

namespace flitwave {

/// Writes beside the target and renames on `commit`, so a failure leaves any earlier file as it was. A stream
/// is written directly; once a stop is requested, one that nobody reads is cut short with a warning, so that
/// other outputs can be finished. A failure throws InputError.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Lets the work go on after a failed write, for the sake of its other outputs. `carry_on` is called on
  /// the failure. If it returns true, further text is dropped, and only `commit` throws.
  using CarryOn = std::function<bool(const std::string& message, int error)>;
  void defer_failure(CarryOn carry_on) { carry_on_ = std::move(carry_on); }
  const std::optional<std::string>& failure() const { return failure_; }

  void write(std::string_view text);
  void flush();
  void commit();

  /// Treats the file as failed, as when the program that makes its contents has failed.
  void give_up(const std::string& message, int error = 0);

  /// Removes every part file, for a process that must end without running destructors.
  static void remove_all_unfinished();

 private:
  void open_beside_target();
  void send(std::string_view text);
  void discard();
  std::string message_for(int error) const;
  [[noreturn]] void fail(int error) const;

  std::filesystem::path name_;
  std::filesystem::path target_;
  PartFile file_;  // its path is empty if writing directly, or once committed
  std::string unwritten_;
  bool cut_short_ = false;
  CarryOn carry_on_;
  std::optional<std::string> failure_;
};

/// Commits files that are of no use without each other. If one cannot be written, none replaces its target.
void commit_together(std::deque<OutputFile>& files);

void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace flitwave
