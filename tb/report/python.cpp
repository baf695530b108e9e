#include "flitwave/tb/report/python.hpp"

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <thread>

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/signals.hpp"

namespace flitwave {
namespace {

/// Stands in for a pipe, and never fills, so that neither process waits for the other.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view text = {}) : descriptor_(memfd_create("flitwave", MFD_CLOEXEC)) {
    if (descriptor_ >= 0 && pwrite(descriptor_, text.data(), text.size(), 0) == std::ssize(text)) return;
    close(descriptor_);
    throw InputError("cannot start Python: out of memory, or past a limit on files");
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  std::string text() const {
    std::string text(static_cast<std::size_t>(lseek(descriptor_, 0, SEEK_END)), '\0');
    return pread(descriptor_, text.data(), text.size(), 0) == std::ssize(text) ? text : "";
  }

 private:
  int descriptor_;
};

/// Returns 0, or an error number.
int start_child(pid_t& child, std::vector<const char*> words, const MemoryFile& in, const MemoryFile& out) {
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, in.descriptor(), STDIN_FILENO);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&streams, out.descriptor(), stream);
  words.push_back(nullptr);
  const int error =
      posix_spawnp(&child, words[0], &streams, nullptr, const_cast<char* const*>(words.data()), environ);
  posix_spawn_file_actions_destroy(&streams);
  return error;
}

/// Passes on a request to stop, unless that came before the child did. Returns its wait status.
int wait_for_python(pid_t child, bool stopping) {
  constexpr std::chrono::milliseconds kPause{10};
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (stop_requested() && !stopping) kill(child, SIGTERM);
    std::this_thread::sleep_for(kPause);
  }
  return status;
}

}  // namespace

std::string python_program() {
  const char* const chosen = std::getenv("FLITWAVE_PYTHON");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/usr/bin/python3";
}

std::optional<std::string> run_python(const char* code, const std::vector<std::string>& arguments,
                                      std::string_view input) {
  const std::string program = python_program();
  std::vector<const char*> words{program.c_str(), "-I", "-c", code};  // -I: import nothing from this folder
  for (const std::string& argument : arguments) words.push_back(argument.c_str());

  const MemoryFile in(input);
  const MemoryFile out;
  const bool stopping = stop_requested();  // a run that was interrupted still gets its report
  pid_t child = 0;
  if (const int error = start_child(child, words, in, out); error != 0) return std::strerror(error);
  const int status = wait_for_python(child, stopping);
  if (status == 0) return std::nullopt;
  if (stop_requested()) throw Interrupted("interrupted before the report was drawn");
  if (WIFSIGNALED(status)) return fmt::format("{} was stopped: {}", program, strsignal(WTERMSIG(status)));
  std::string said = out.text();
  said.erase(said.find_last_not_of('\n') + 1);
  return said.empty() ? fmt::format("{} exited with {}", program, WEXITSTATUS(status)) : said;
}

}  // namespace flitwave
