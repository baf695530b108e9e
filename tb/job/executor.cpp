#include "flitwave/tb/job/executor.hpp"

#include <algorithm>

namespace flitwave {

Executor::Executor(const Job& job, Cycle slot_cycles)
    : job_(job),
      slot_cycles_(slot_cycles),
      outcomes_(job.size()),
      awaited_(job.size()),
      posted_(job),
      unexpected_(job) {
  for (const JobDependency& dependency : job.dependencies()) ++awaited_[dependency.after];
  for (OperationId id = 0; id < job.size(); ++id) {
    if (awaited_[id] == 0) make_ready(id, 0);
  }
}

std::span<const OperationId> Executor::advance(Cycle now) {
  started_sends_.clear();
  while (next_event() <= now) {
    const auto [at, stage, id] = events_.top();
    events_.pop();
    if (stage == Stage::end) {
      outcomes_[id].end = at;
      ++ended_;
      release(id, false, at);
    } else if (stage == Stage::start) {
      start(id, at);
    } else {
      book_cpu(id, at);
    }
  }
  return started_sends_;
}

void Executor::arrive(OperationId send, Cycle at, bool damaged) {
  outcomes_[send].damaged = damaged;
  const OperationId receive = posted_.take(job_[send]);
  if (receive == kNoOperation) return unexpected_.push(send);
  match(send, receive, at);
}

void Executor::make_ready(OperationId id, Cycle at) {
  const Operation& operation = job_[id];
  if (operation.kind == Operation::Kind::send) at = std::max(at, operation.tag * slot_cycles_);
  events_.push(
      {at, operation.kind == Operation::Kind::compute ? Stage::ready_to_compute : Stage::ready_to_post, id});
}

void Executor::book_cpu(OperationId id, Cycle now) {
  const Operation& operation = job_[id];
  Cpu& cpu = cpus_[std::uint64_t{operation.rank} << 16U | operation.cpu];
  const Cycle at = std::max(now, cpu.free_at);
  if (at > now) outcomes_[id].cause = cpu.last;
  if (operation.kind == Operation::Kind::compute) cpu = {at + static_cast<Cycle>(operation.amount), id};
  if (at == now) return start(id, now);
  events_.push({at, Stage::start, id});
}

void Executor::start(OperationId id, Cycle now) {
  const Operation& operation = job_[id];
  outcomes_[id].start = now;
  release(id, true, now);
  if (operation.kind == Operation::Kind::compute) {
    events_.push({now + static_cast<Cycle>(operation.amount), Stage::end, id});
  } else if (operation.kind == Operation::Kind::send) {
    started_sends_.push_back(id);
  } else if (const OperationId send = unexpected_.take(operation); send != kNoOperation) {
    match(send, id, now);
  } else {
    posted_.push(id);
  }
}

void Executor::match(OperationId send, OperationId receive, Cycle now) {
  outcomes_[send].partner = receive;
  outcomes_[receive].partner = send;
  events_.push({now, Stage::end, receive});
}

void Executor::release(OperationId id, bool on_start, Cycle now) {
  for (const JobDependency& dependency : job_.waiting_for(id)) {
    if (dependency.on_start != on_start || --awaited_[dependency.after] > 0) continue;
    outcomes_[dependency.after].cause = id;
    make_ready(dependency.after, now);
  }
}

std::vector<OperationOutcome> dry_run(const Job& job) {
  Executor executor(job);
  for (Cycle now = 0; now != kNever; now = executor.next_event()) {
    for (const OperationId send : executor.advance(now)) {
      executor.end_send(send, now + 1);
      executor.arrive(send, now + 1);
    }
  }
  return {executor.outcomes().begin(), executor.outcomes().end()};
}

}  // namespace flitwave
