// Runs jobs side by side, each in a forked process: SystemC elaborates once per process, and a job that
// crashes takes no other with it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace flitwave {

struct JobResult {
  enum class End : std::uint8_t {
    returned,
    refused,  // threw InputError
    out_of_memory,
    died,     // killed, exited or threw anything else
    stopped,  // never started, or died, after a request to stop
  };

  End end = End::stopped;
  std::string text;  // what the job returned, why it refused, or how it died
  double seconds = 0;
};

struct Jobs {
  std::size_t count = 0;

  /// Called in the child, whose standard output goes to standard error.
  std::function<std::string(std::size_t index)> run;

  /// Called in the parent, once for each job, as they end.
  std::function<void(std::size_t index, const JobResult& result)> ended;

  /// Called in the parent several times a second.
  std::function<void()> waiting = [] {};
};

/// The cores that this process may use.
unsigned usable_cores();

/// Starts the jobs in order, `workers` at a time. Once `stop_requested`, it starts no more, and passes the
/// request on to those running, which have a moment to return. No child outlives this call or this process.
void run_in_processes(const Jobs& jobs, unsigned workers);

}  // namespace flitwave
