#include "flitwave/hw/terminal/receive_buffers.hpp"

#include <algorithm>
#include <utility>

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
  queues_[owner_.config_.vc_map.set_of(flit.vc % kMaxVcs)].flits.push(flit);  // checked as it is taken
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
  const unsigned sets = owner_.config_.router.vc_sets;
  TrafficClassMask wanting = 0;
  for (std::size_t set = 0; set < queues_.size(); ++set)
    wanting |= queues_[set].ready() ? bit(set / sets) : 0;
  if (wanting != 0 && pacer_.ready(now)) {
    const TrafficClassId due = classes_.pick(wanting);
    VcSet& turn = turns_[due];
    while (!queues_[due * sets + turn].ready()) turn = (turn + 1) % sets;
    taken.push_back({&inlet_, queues_[due * sets + turn].flits.pop()});
    turn = (turn + 1) % sets;
    classes_.serve(due);
    pacer_.send(now);
  }
  return awake_ = std::ranges::any_of(queues_, &Queue::ready);
}

void ReceiveBuffers::Buffer::reset() {
  std::ranges::fill(queues_, Queue{});
  std::ranges::fill(turns_, 0);
  awake_ = false;
  pacer_.reset();
  classes_.reset();
}

}  // namespace flitwave
