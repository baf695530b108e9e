#include "flitwave/tb/job/job.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"

namespace flitwave {

Job::Job(RankId ranks, std::vector<Operation> operations, std::vector<JobDependency> dependencies,
         std::string file)
    : ranks_(ranks),
      operations_(std::move(operations)),
      dependencies_(std::move(dependencies)),
      first_dependency_(operations_.size() + 1),
      file_(std::move(file)),
      uses_any_rank_(std::ranges::count(operations_, kAnyRank, &Operation::peer) > 0),
      uses_any_tag_(std::ranges::count(operations_, kAnyTag, &Operation::tag) > 0) {
  std::ranges::stable_sort(dependencies_, {}, &JobDependency::before);
  for (const JobDependency& dependency : dependencies_) ++first_dependency_[dependency.before + 1];
  std::partial_sum(first_dependency_.begin(), first_dependency_.end(), first_dependency_.begin());
}

std::string describe(const Operation& operation) {
  if (operation.kind == Operation::Kind::compute) return "calc of " + counted(operation.amount, "cycle");
  const bool sends = operation.kind == Operation::Kind::send;
  return fmt::format("{} of {} {} {} with {}", sends ? "send" : "recv", counted(operation.amount, "byte"),
                     sends ? "to" : "from",
                     operation.peer == kAnyRank ? "any rank" : fmt::format("rank {}", operation.peer),
                     operation.tag == kAnyTag ? "any tag" : fmt::format("tag {}", operation.tag));
}

}  // namespace flitwave
