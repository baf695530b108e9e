#include "flitwave/hw/terminal/receive_buffers.hpp"

#include <algorithm>
#include <utility>

#include "flitwave/models/core/pace.hpp"

namespace flitwave {

void ReceiveBuffers::add(TerminalId terminal, double rate, Link& link, FlitInlet& inlet) {
  link.attach_receiver(buffers_.try_emplace(terminal, *this, rate, inlet).first->second, 0);
}

void ReceiveBuffers::hold(TerminalId terminal, VcSet set, bool held) {
  buffers_.at(terminal).hold(set, held);
}

[[gnu::noinline]] void ReceiveBuffers::take(Cycle now, std::vector<FlitArrival>& taken) {
  std::size_t still_busy = 0;
  for (Buffer* const buffer : busy_) {
    if (buffer->cycle(now, taken)) busy_[still_busy++] = buffer;
  }
  busy_.resize(still_busy);
}

void ReceiveBuffers::reset() {
  for (auto& [terminal, buffer] : buffers_) buffer.reset();
  busy_.clear();
}

void ReceiveBuffers::Buffer::receive_flit(Port /*port*/, Flit flit) {
  queues_[owner_.vc_map_.set_of(flit.vc)].flits.push(flit);
  wake();
}

void ReceiveBuffers::Buffer::hold(VcSet set, bool held) {
  queues_[set].held = held;
  if (queues_[set].ready()) wake();
}

void ReceiveBuffers::Buffer::wake() {
  if (!std::exchange(awake_, true)) owner_.busy_.push_back(this);
}

bool ReceiveBuffers::Buffer::cycle(Cycle now, std::vector<FlitArrival>& taken) {
  const Cycle free_at = run_start_ + cycles_to_take(run_flits_, rate_);
  for (std::size_t tried = 0; free_at <= now && tried < queues_.size(); ++tried) {
    Queue& queue = queues_[next_queue_];
    next_queue_ = (next_queue_ + 1) % queues_.size();
    if (!queue.ready()) continue;
    if (free_at < now) {  // it has been idle, and idle time is not saved up
      run_start_ = now;
      run_flits_ = 0;
    }
    ++run_flits_;
    taken.push_back({&inlet_, queue.flits.pop()});
    break;
  }
  return awake_ = std::ranges::any_of(queues_, &Queue::ready);
}

void ReceiveBuffers::Buffer::reset() {
  std::ranges::fill(queues_, Queue{});
  next_queue_ = 0;
  awake_ = false;
  run_start_ = 0;
  run_flits_ = 0;
}

}  // namespace flitwave
