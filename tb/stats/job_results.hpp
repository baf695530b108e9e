// What the run of a job found, in a size that does not grow with the job.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "flitwave/models/core/types.hpp"
#include "flitwave/tb/io/json.hpp"
#include "flitwave/tb/stats/scale.hpp"

namespace flitwave {

/// The chain of operations and messages that ends last. Its three parts add up to the makespan.
struct CriticalPath {
  /// One computation, or one message from the start of its send.
  struct Step {
    Cycle from = 0;
    Cycle to = 0;
    Cycle queueing = 0;
    std::uint32_t rank = 0;
    std::optional<std::uint32_t> line;
    std::string operation;
    std::optional<PacketId> last_packet;
  };

  struct Point {
    Cycle cycle;
    std::uint32_t rank;
  };

  Cycle computing = 0;
  Cycle queueing = 0;
  Cycle transfer = 0;
  std::vector<Step> longest;  // longest first
  std::vector<Point> course;  // thinned to what a plot can show
};

/// What the ranks did when. A rank that is not done, and neither computes nor sends, is waiting.
struct JobTimeline {
  enum State : std::uint8_t { computing, sending, waiting };

  Cycle cycles_per_column = 1;
  std::uint32_t ranks_per_row = 1;
  std::array<std::vector<std::vector<int>>, 3> percent;  // by state, row and column
};

struct JobResults {
  struct Volume {
    double vector_bytes = 0;
    double bus_bytes = 0;
  };

  std::uint32_t ranks = 0;
  std::uint64_t operations = 0;
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;
  std::uint64_t missed = 0;
  std::optional<Volume> volume;               // of a collective
  std::optional<CriticalPath> critical_path;  // of a job that finished, with no message missed
  JobTimeline timeline;
};

/// Adds `job` and `timeline`.
void add_job_json(const JobResults& job, std::optional<Cycle> makespan, const Scale& scale, Json& json);

}  // namespace flitwave
