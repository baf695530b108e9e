#include "flitwave/tb/io/subprocess.hpp"

#include <algorithm>
#include <csignal>
#include <cstring>

#include <fmt/format.h>
#include <glib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "flitwave/tb/io/input_error.hpp"

namespace flitwave {
namespace {

/// Unlike a pipe, a file in memory never fills, so neither process has to wait for the other.
Descriptor memory_file(std::string_view text) {
  Descriptor file(memfd_create("flitwave", MFD_CLOEXEC));
  if (pwrite(file.get(), text.data(), text.size(), 0) != std::ssize(text))
    throw InputError("cannot start a program: out of memory, or past a limit on files");
  return file;
}

/// Runs in the child, just before the program replaces it.
void detach_child(void* /*unused*/) {
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

}  // namespace

Subprocess::Subprocess(const std::vector<std::string>& words, const std::vector<std::string_view>& files,
                       const std::filesystem::path& folder)
    : output_(memory_file("")) {
  std::vector<const char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), &std::string::c_str);
  std::vector<Descriptor> open_files;
  std::vector<int> numbers_here;
  std::vector<int> numbers_in_child;
  for (const std::string_view text : files) {
    numbers_in_child.push_back(STDERR_FILENO + 1 + std::ssize(open_files));
    numbers_here.push_back(open_files.emplace_back(memory_file(text)).get());
  }
  const auto flags = GSpawnFlags(G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES);
  int input = -1;
  g_autoptr(GError) error = nullptr;
  g_spawn_async_with_pipes_and_fds(folder.empty() ? nullptr : folder.c_str(), arguments.data(), nullptr,
                                   flags, detach_child, nullptr, -1, output_.get(), output_.get(),
                                   numbers_here.data(), numbers_in_child.data(), files.size(), &pid_, &input,
                                   nullptr, nullptr, &error);
  if (error != nullptr) throw InputError(error->message);
  input_ = fdopen(input, "w");
}

Subprocess::~Subprocess() {
  if (running()) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close_input();
}

bool Subprocess::write(std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), input_) == text.size();
}

bool Subprocess::close_input() {
  return input_ == nullptr || std::fclose(std::exchange(input_, nullptr)) == 0;
}

std::string Subprocess::output() const {
  struct stat file {};
  fstat(output_.get(), &file);
  std::string text(file.st_size, '\0');
  return pread(output_.get(), text.data(), text.size(), 0) == file.st_size ? text : "";
}

void Subprocess::wait(const std::function<bool()>& stop_waiting) {
  constexpr int kPollMicroseconds = 2000;
  while (running() && !stop_waiting()) usleep(kPollMicroseconds);
}

bool Subprocess::running() {
  if (pid_ != 0 && waitpid(pid_, &status_, WNOHANG) != 0) pid_ = 0;
  return pid_ != 0;
}

void Subprocess::terminate() const {
  if (pid_ != 0) killpg(pid_, SIGTERM);
}

bool is_on_path(const std::string& program) {
  g_autofree const char* path = g_find_program_in_path(program.c_str());
  return path != nullptr;
}

std::string ending_text(int status) {
  if (!WIFSIGNALED(status)) return fmt::format("exited with code {}", WEXITSTATUS(status));
  return fmt::format("killed by signal {} ({}){}", WTERMSIG(status), strsignal(WTERMSIG(status)),
                     WTERMSIG(status) == SIGKILL ? ", perhaps at a limit on memory or time" : "");
}

}  // namespace flitwave
