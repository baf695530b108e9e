// Runs another program, such as Python, vcd2fst or sbatch, with no shell between.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "flitwave/tb/io/descriptor.hpp"

namespace flitwave {

/// The program is in a process group of its own, so Ctrl-C does not reach it, and its owner decides when it
/// stops. The destructor kills it. If this process dies first, the program gets SIGTERM.
class Subprocess {
 public:
  /// The program can read each of `files` as /dev/fd/3, /dev/fd/4 and so on. It starts in `folder`, if that
  /// is given. Throws InputError.
  explicit Subprocess(const std::vector<std::string>& words, const std::vector<std::string_view>& files = {},
                      const std::filesystem::path& folder = {});
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  /// Writes to the program's standard input. Both return false if the program has stopped reading.
  bool write(std::string_view text);
  bool close_input();

  /// What the program has printed so far, errors included.
  std::string output() const;

  /// Waits until the program ends, or until `stop_waiting`, which is called often, returns true.
  void wait(const std::function<bool()>& stop_waiting = [] { return false; });
  bool running();

  /// Sends SIGTERM to the program and its children.
  void terminate() const;

  /// As `waitpid` gives it, so 0 means success. It is -1 until the program is seen to have ended.
  int status() const { return status_; }

 private:
  Descriptor output_;
  std::FILE* input_ = nullptr;
  pid_t pid_ = 0;  // 0 once it has ended
  int status_ = -1;
};

bool is_on_path(const std::string& program);

/// Puts a status from `waitpid` into words, such as "exited with code 1".
std::string ending_text(int status);

}  // namespace flitwave
