// A job: the sends, receives and computation of some ranks, and the dependencies among them.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "flitwave/models/core/types.hpp"

namespace flitwave {

using RankId = std::uint32_t;
using OperationId = std::uint32_t;

inline constexpr RankId kAnyRank = std::numeric_limits<RankId>::max();
inline constexpr std::int64_t kAnyTag = -1;
inline constexpr OperationId kNoOperation = std::numeric_limits<OperationId>::max();

inline constexpr std::uint64_t kMaxOperations = 1U << 27U;
inline constexpr std::int64_t kMaxJobMessageBytes = std::int64_t{1} << 42U;

/// The host memory that an operation takes while its job runs, with one dependency.
inline constexpr double kBytesPerOperation = 110;

struct Operation {
  enum class Kind : std::uint8_t { send, receive, compute };

  Kind kind = Kind::compute;
  std::uint8_t nic = 0;
  std::uint16_t cpu = 0;
  RankId rank = 0;
  RankId peer = 0;          // the destination of a send, or the source of a receive
  std::uint32_t label = 0;  // its line in a file. A send's is also the id of its first packet
  std::int64_t tag = 0;
  std::uint64_t amount = 0;  // bytes, or cycles of computation
};

struct JobDependency {
  OperationId before = 0;
  OperationId after = 0;
  bool on_start = false;  // `after` waits only for the start of `before`, and not for its end
};

class Job {
 public:
  Job() = default;

  /// `file` is empty for a job that was not read from one.
  Job(RankId ranks, std::vector<Operation> operations, std::vector<JobDependency> dependencies,
      std::string file = {});

  RankId ranks() const { return ranks_; }
  const std::string& file() const { return file_; }
  OperationId size() const { return static_cast<OperationId>(operations_.size()); }
  const Operation& operator[](OperationId id) const { return operations_[id]; }
  std::span<const Operation> operations() const { return operations_; }
  std::span<const JobDependency> dependencies() const { return dependencies_; }

  std::span<const JobDependency> waiting_for(OperationId id) const {
    return dependencies().subspan(first_dependency_[id], first_dependency_[id + 1] - first_dependency_[id]);
  }

  bool uses_any_rank() const { return uses_any_rank_; }
  bool uses_any_tag() const { return uses_any_tag_; }

 private:
  RankId ranks_ = 0;
  std::vector<Operation> operations_;
  std::vector<JobDependency> dependencies_;  // in the order of `before`
  std::vector<std::uint32_t> first_dependency_;
  std::string file_;
  bool uses_any_rank_ = false;
  bool uses_any_tag_ = false;
};

/// Such as "send of 1,024 bytes to rank 3 with tag 0".
std::string describe(const Operation& operation);

/// What became of an operation in one run.
struct OperationOutcome {
  Cycle start = kNever;
  Cycle end = kNever;
  OperationId cause = kNoOperation;    // the last operation that it had to wait for before it started
  OperationId partner = kNoOperation;  // the receive that took a send's message, and the other way round
  bool damaged = false;                // faults dropped a packet of this send
};

}  // namespace flitwave
