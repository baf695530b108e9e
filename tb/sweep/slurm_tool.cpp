#include "flitwave/tb/sweep/slurm_tool.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {

std::string SlurmTool::require(const std::string& name) {
  const char* const folders = std::getenv("PATH");
  for (const std::filesystem::path folder : split(folders == nullptr ? "" : folders, ':')) {
    if (access((folder / name).c_str(), X_OK) == 0) return folder / name;
  }
  throw InputError(fmt::format(
      "--slurm needs Slurm's {}, which is not on the PATH; without --slurm, the sweep runs on this machine",
      name));
}

SlurmTool::SlurmTool(std::vector<std::string> words) {
  const std::string program = require(words.front());
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::array<int, 2> ends{-1, -1};
  pid_ = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  const int error = errno;
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setsid();
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    execv(program.c_str(), arguments.data());
    std::perror(program.c_str());
    _exit(EXIT_FAILURE);
  }
  close(ends[1]);
  output_ = ends[0];
  if (pid_ > 0) return;
  close(output_);
  throw InputError(fmt::format("cannot start {}: {}", program, std::strerror(error)));
}

SlurmTool::~SlurmTool() {
  if (running()) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(output_);
}

std::optional<std::string> SlurmTool::read_line() {
  constexpr int kPatienceMilliseconds = 5000;
  std::string line;
  for (char letter = 0; letter != '\n'; line += letter) {
    pollfd output{.fd = output_, .events = POLLIN};
    for (int ready = -1; ready <= 0; ready = poll(&output, 1, kPatienceMilliseconds)) {
      if (ready == 0 && stop_requested()) return std::nullopt;
    }
    if (read(output_, &letter, 1) != 1) return std::nullopt;
  }
  return line;
}

bool SlurmTool::running() {
  if (pid_ != 0 && waitpid(pid_, &status_, WNOHANG) != 0) pid_ = 0;
  return pid_ != 0;
}

}  // namespace flitwave
