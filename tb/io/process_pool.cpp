#include "flitwave/tb/io/process_pool.hpp"

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <list>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/out_of_memory.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/streams.hpp"

namespace flitwave {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kPollMilliseconds = 100;
constexpr std::chrono::seconds kTimeToStop{2};

// The last byte down the pipe, so that a job which calls exit(0) is not taken to have returned.
constexpr char kReturned = 'R';
constexpr char kThrew = 'T';

constexpr int kChildOutOfMemory = ENOMEM;  // an exit code

[[noreturn]] void leave_child_out_of_memory() { _exit(kChildOutOfMemory); }

std::string answer(const Jobs& jobs, std::size_t index) {
  try {
    return jobs.run(index) + kReturned;
  } catch (const std::exception& error) {
    if (is_out_of_memory(error)) leave_child_out_of_memory();
    return fmt::format("internal error: {}{}", error.what(), kThrew);
  }
}

/// Never unwinds or runs exit handlers: those belong to the parent, and would remove its unfinished files.
[[noreturn]] void be_the_child(const Jobs& jobs, std::size_t index, pid_t parent, int pipe) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_FAILURE);
  on_uncaught_out_of_memory(leave_child_out_of_memory);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  const bool sent = write_fully(pipe, answer(jobs, index)) == 0;
  std::fflush(nullptr);
  _exit(sent ? EXIT_SUCCESS : EXIT_FAILURE);
}

class Child {
 public:
  /// Throws std::system_error if the system has no process or pipe to spare.
  Child(const Jobs& jobs, std::size_t index) : index_(index) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
    const pid_t parent = getpid();
    std::fflush(nullptr);  // or the child would write what is buffered a second time
    pid_ = fork();
    const int error = errno;
    if (pid_ == 0) be_the_child(jobs, index, parent, ends[1]);
    pipe_ = ends[0];
    close(ends[1]);
    if (pid_ > 0) return;
    close(pipe_);
    throw std::system_error(error, std::generic_category());
  }

  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    close(pipe_);
    if (pid_ == 0) return;
    send(SIGKILL);
    reap();
  }

  std::size_t index() const { return index_; }
  int pipe() const { return pipe_; }
  void send(int signal) const { kill(pid_, signal); }

  /// Takes what the pipe holds, and gives the result once it has closed.
  std::optional<JobResult> receive() {
    std::array<char, 65'536> block;
    const ssize_t size = read(pipe_, block.data(), block.size());
    if (size == 0 || (size < 0 && errno != EINTR)) return result(reap());
    if (size > 0) text_.append(block.data(), static_cast<std::size_t>(size));
    return std::nullopt;
  }

 private:
  int reap() {
    int status = 0;
    const pid_t pid = std::exchange(pid_, 0);
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
    return status;
  }

  JobResult result(int status) {
    JobResult result{.end = stop_requested() ? JobResult::End::stopped : JobResult::End::died,
                     .seconds = std::chrono::duration<double>(Clock::now() - started_).count()};
    if (WIFSIGNALED(status)) {
      result.text = fmt::format("killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
      if (WTERMSIG(status) == SIGKILL) result.text += ", perhaps at a limit on memory or time";
    } else if (WEXITSTATUS(status) == kChildOutOfMemory) {
      result.end = JobResult::End::out_of_memory;
      result.text = "out of memory";
    } else if (status != 0 || text_.empty()) {
      result.text = fmt::format("exited with code {} and no result", WEXITSTATUS(status));
    } else {
      if (text_.back() == kReturned) result.end = JobResult::End::returned;
      text_.pop_back();
      result.text = std::move(text_);
    }
    return result;
  }

  std::size_t index_;
  pid_t pid_ = 0;
  int pipe_ = -1;
  std::string text_;
  Clock::time_point started_ = Clock::now();
};

class Pool {
 public:
  Pool(const Jobs& jobs, unsigned workers) : jobs_(jobs), workers_(workers) {}

  void run() {
    for (start_more(); !children_.empty(); start_more()) {
      if (stop_requested()) stop_children();
      collect();
      jobs_.waiting();
    }
    while (next_ < jobs_.count) jobs_.ended(next_++, {});
  }

 private:
  /// When the system refuses another process, carries on with those it has.
  void start_more() {
    try {
      for (; next_ < jobs_.count && children_.size() < workers_ && !stop_requested(); ++next_)
        children_.emplace_back(jobs_, next_);
    } catch (const std::system_error& error) {
      if (children_.empty()) throw InputError(fmt::format("cannot start a process: {}", error.what()));
    }
  }

  void stop_children() {
    if (!kill_at_) kill_at_ = Clock::now() + kTimeToStop;
    for (const Child& child : children_) child.send(Clock::now() < *kill_at_ ? SIGTERM : SIGKILL);
  }

  void collect() {
    std::vector<pollfd> pipes;
    pipes.reserve(children_.size());
    for (const Child& child : children_) pipes.push_back({.fd = child.pipe(), .events = POLLIN});
    poll(pipes.data(), pipes.size(), kPollMilliseconds);
    auto child = children_.begin();
    for (const pollfd& pipe : pipes) {
      const std::optional<JobResult> result = pipe.revents == 0 ? std::nullopt : child->receive();
      if (result) jobs_.ended(child->index(), *result);
      child = result ? children_.erase(child) : std::next(child);
    }
  }

  const Jobs& jobs_;
  unsigned workers_;
  std::size_t next_ = 0;
  std::list<Child> children_;
  std::optional<Clock::time_point> kill_at_;
};

}  // namespace

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
}

void run_in_processes(const Jobs& jobs, unsigned workers) { Pool(jobs, workers).run(); }

}  // namespace flitwave
