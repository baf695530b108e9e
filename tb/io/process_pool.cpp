#include "flitwave/tb/io/process_pool.hpp"

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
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
#include "flitwave/tb/io/subprocess.hpp"

namespace flitwave {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kPollMilliseconds = 100;
constexpr std::chrono::seconds kTimeToStop{2};

constexpr int kChildOutOfMemory = ENOMEM;  // an exit code

[[noreturn]] void leave_child_out_of_memory() { _exit(kChildOutOfMemory); }

/// The last byte is a JobResult::End, so that a job which calls exit(0) is not taken to have returned.
std::string run_job(const Jobs& jobs, std::size_t index) {
  try {
    return jobs.run(index) + static_cast<char>(JobResult::End::returned);
  } catch (const InputError& error) {
    return std::string(error.what()) + static_cast<char>(JobResult::End::refused);
  } catch (const std::exception& error) {
    if (is_out_of_memory(error)) leave_child_out_of_memory();
    return fmt::format("internal error: {}", error.what()) + static_cast<char>(JobResult::End::died);
  }
}

/// Never unwinds or runs exit handlers: those belong to the parent, and would remove its unfinished files.
[[noreturn]] void run_as_child(const Jobs& jobs, std::size_t index, pid_t parent, int pipe) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_FAILURE);
  on_uncaught_out_of_memory(leave_child_out_of_memory);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  const bool sent = write_fully(pipe, run_job(jobs, index)) == 0;
  std::fflush(nullptr);
  _exit(sent ? EXIT_SUCCESS : EXIT_FAILURE);
}

class Child {
 public:
  /// Throws std::system_error if the system has no process or pipe to spare.
  Child(const Jobs& jobs, std::size_t index) : index_(index) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
    pipe_ = Descriptor(ends[0]);
    const Descriptor write_end(ends[1]);
    const pid_t parent = getpid();
    std::fflush(nullptr);  // or the child would write what is buffered a second time
    pid_ = fork();
    if (pid_ < 0) throw std::system_error(errno, std::generic_category());
    if (pid_ == 0) run_as_child(jobs, index, parent, write_end.get());
  }

  ~Child() {
    if (pid_ == 0) return;
    send(SIGKILL);
    reap();
  }

  std::size_t index() const { return index_; }
  int pipe() const { return pipe_.get(); }
  void send(int signal) const { kill(pid_, signal); }

  /// Reads what the child has sent. Gives the result once the child has closed the pipe.
  std::optional<JobResult> receive() {
    std::array<char, 65'536> block;
    const ssize_t size = read(pipe(), block.data(), block.size());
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
    if (status == W_EXITCODE(kChildOutOfMemory, 0)) {
      result.end = JobResult::End::out_of_memory;
      result.text = "out of memory";
    } else if (status != 0 || text_.empty()) {
      result.text = ending_text(status) + (WIFEXITED(status) ? " and no result" : "");
    } else {
      if (const auto end = static_cast<JobResult::End>(text_.back()); end != JobResult::End::died)
        result.end = end;
      text_.pop_back();
      result.text = std::move(text_);
    }
    return result;
  }

  std::size_t index_;
  pid_t pid_ = 0;
  Descriptor pipe_;
  std::string text_;
  Clock::time_point started_ = Clock::now();
};

/// Waits a moment for output from the children, and reports and removes those that have ended.
void collect_results(std::list<Child>& children, const Jobs& jobs) {
  std::vector<pollfd> pipes;
  pipes.reserve(children.size());
  for (const Child& child : children) pipes.push_back({.fd = child.pipe(), .events = POLLIN});
  poll(pipes.data(), pipes.size(), kPollMilliseconds);
  auto child = children.begin();
  for (const pollfd& pipe : pipes) {
    const std::optional<JobResult> result = pipe.revents == 0 ? std::nullopt : child->receive();
    if (result) jobs.ended(child->index(), *result);
    child = result ? children.erase(child) : std::next(child);
  }
}

}  // namespace

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
}

void run_in_processes(const Jobs& jobs, unsigned workers) {
  std::list<Child> children;
  std::size_t next = 0;
  std::optional<Clock::time_point> kill_time;
  while (!children.empty() || (next < jobs.count && !stop_requested())) {
    try {
      for (; next < jobs.count && children.size() < workers && !stop_requested(); ++next)
        children.emplace_back(jobs, next);
    } catch (const std::system_error& error) {  // the children that are running will make room
      if (children.empty()) throw InputError(fmt::format("cannot start a process: {}", error.what()));
    }
    if (stop_requested()) {
      if (!kill_time) kill_time = Clock::now() + kTimeToStop;
      for (const Child& child : children) child.send(Clock::now() < *kill_time ? SIGTERM : SIGKILL);
    }
    collect_results(children, jobs);
    jobs.waiting();
  }
  while (next < jobs.count) jobs.ended(next++, {});
}

}  // namespace flitwave
