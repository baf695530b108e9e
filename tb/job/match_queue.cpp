#include "flitwave/tb/job/match_queue.hpp"

namespace flitwave {
namespace {

constexpr std::int64_t kWildcard = kAnyTag;  // an operation that matches any value is filed under this
constexpr std::int64_t kEveryValue = -2;     // and every operation also under this, where a wildcard searches

/// Visits the values of a source or a tag under which an operation is filed, or under which its matches are.
void for_each_filing(std::int64_t value, bool job_has_wildcards, bool to_search, auto visit) {
  if (to_search && value == kWildcard) return visit(kEveryValue);
  visit(value);
  if (job_has_wildcards) visit(to_search ? kWildcard : kEveryValue);
}

}  // namespace

void MatchQueue::for_each_key(const Operation& operation, bool to_search, auto visit) const {
  const bool sends = operation.kind == Operation::Kind::send;
  const RankId source = sends ? operation.rank : operation.peer;
  for_each_filing(source == kAnyRank ? kWildcard : source, job_.uses_any_rank(), to_search, [&](auto from) {
    for_each_filing(operation.tag, job_.uses_any_tag(), to_search,
                    [&](auto tag) { visit(sends ? operation.peer : operation.rank, from, tag); });
  });
}

void MatchQueue::push(OperationId id) {
  for_each_key(job_[id], false, [&](auto... key) { waiting_.emplace(Key{key..., pushed_}, id); });
  ++pushed_;
}

OperationId MatchQueue::take(const Operation& other) {
  OperationId found = kNoOperation;
  std::uint64_t oldest = pushed_;
  for_each_key(other, true, [&](auto... key) {
    const auto first = waiting_.lower_bound({key..., 0});
    if (first == waiting_.end() || first->first >= Key{key..., oldest}) return;
    oldest = std::get<3>(first->first);
    found = first->second;
  });
  if (found != kNoOperation)
    for_each_key(job_[found], false, [&](auto... key) { waiting_.erase({key..., oldest}); });
  return found;
}

}  // namespace flitwave
