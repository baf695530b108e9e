#include "flitwave/tb/io/streams.hpp"

#include <cerrno>
#include <climits>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/signals.hpp"

namespace flitwave {
namespace {

/// Once a stop is requested, a reader that takes nothing for this long is given up.
constexpr int kStuckMilliseconds = 1000;

bool names_a_descriptor(const std::filesystem::path& path) {
  const std::filesystem::path folder = path.lexically_normal().parent_path();
  return folder == "/dev/fd" || folder == "/proc/self/fd" ||
         (folder == "/dev" && path.filename().string().starts_with("std"));
}

bool wait_for_room(int descriptor) {
  pollfd stream{.fd = descriptor, .events = POLLOUT};
  while (true) {
    const bool stopping = stop_requested();
    const int ready = poll(&stream, 1, kStuckMilliseconds);
    if (ready > 0 || (ready < 0 && errno != EINTR)) return true;  // the write will name any error
    if (ready == 0 && stopping) return false;
  }
}

}  // namespace

bool is_standard_output(const std::filesystem::path& path) {
  return path == "-" || (names_a_descriptor(path) && (path.filename() == "stdout" || path.filename() == "1"));
}

bool is_stream(const std::filesystem::path& path) {
  std::error_code error;
  return path == "-" || names_a_descriptor(path) || std::filesystem::is_other(path, error);
}

std::filesystem::path real_path(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path whole =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error || path == "-" ? path : whole;
}

std::filesystem::path folder_beside(const std::optional<std::string>& output) {
  return output && !is_stream(*output) ? std::filesystem::path(*output).parent_path() : "";
}

int open_stream(const std::filesystem::path& path) {
  constexpr int kRetryMilliseconds = 10;
  std::error_code error;
  const bool is_fifo = std::filesystem::is_fifo(path, error);
  while (true) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND | O_NONBLOCK | O_CLOEXEC);
    if (descriptor >= 0 || errno != ENXIO || !is_fifo) return descriptor;
    if (stop_requested())
      throw Interrupted(fmt::format("interrupted while waiting for something to read {}", path.string()));
    poll(nullptr, 0, kRetryMilliseconds);
  }
}

int write_fully(int descriptor, std::string_view text) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return errno;
  const bool may_block = !S_ISREG(status.st_mode);
  while (!text.empty()) {
    if (may_block && !wait_for_room(descriptor)) return EINTR;
    const std::string_view piece = may_block ? text.substr(0, PIPE_BUF) : text;  // more could block
    const ssize_t written = write(descriptor, piece.data(), piece.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EAGAIN && errno != EINTR) {
      return errno == EPIPE && stop_requested() ? EINTR : errno;  // Ctrl-C ends the whole pipeline
    }
  }
  return 0;
}

void tell_user(std::string_view text) { write_fully(STDERR_FILENO, text); }

void warn_user(std::string_view warning) { tell_user(fmt::format("flitwave: warning: {}\n", warning)); }

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);  // read-only, so writes still fail
  }
}

}  // namespace flitwave
