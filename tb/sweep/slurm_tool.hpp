#pragma once

#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace flitwave {

/// One of Slurm's commands, running with no shell between. Its errors are part of its output. It does not
/// share our Ctrl-C, and ends with this object or this process.
class SlurmTool {
 public:
  /// The command's path. Throws InputError if it is not on the PATH.
  static std::string require(const std::string& name);

  explicit SlurmTool(std::vector<std::string> words);
  SlurmTool(const SlurmTool&) = delete;
  SlurmTool& operator=(const SlurmTool&) = delete;
  ~SlurmTool();

  /// Waits for the next line of its output. There is none at the end, or after some seconds of silence
  /// once a stop is requested.
  std::optional<std::string> read_line();

  bool running();

  /// Whether `running` has seen it exit with code 0.
  bool succeeded() const { return status_ == 0; }

 private:
  pid_t pid_ = 0;
  int output_ = -1;
  int status_ = -1;
};

}  // namespace flitwave
