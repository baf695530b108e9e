// Sends that wait for a receive, or receives that wait for a send, matched by source and tag as in MPI.
#pragma once

#include <map>
#include <tuple>

#include "flitwave/tb/job/job.hpp"

namespace flitwave {

class MatchQueue {
 public:
  explicit MatchQueue(const Job& job) : job_(job) {}

  void push(OperationId id);

  /// Removes and returns the oldest that matches an operation of the other kind, or kNoOperation.
  OperationId take(const Operation& other);

 private:
  /// The receiving rank, the source, the tag, and the order of arrival. An operation is filed under its own
  /// source and tag, and under one that stands for all of them, so that no search is linear.
  using Key = std::tuple<RankId, std::int64_t, std::int64_t, std::uint64_t>;

  void for_each_key(const Operation& operation, bool to_search, auto visit) const;

  const Job& job_;
  std::map<Key, OperationId> waiting_;
  std::uint64_t pushed_ = 0;
};

}  // namespace flitwave
