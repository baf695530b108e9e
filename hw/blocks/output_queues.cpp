#include "flitwave/hw/blocks/output_queues.hpp"

namespace flitwave {

OutputQueues::OutputQueues(std::span<const FlitCount> downstream_depths, std::span<const double> rates,
                           const RouterParams& params, const PacketPool& packets, QueuePool<OutputFlit>& pool)
    : queues_(fixed_array<PooledQueue>(downstream_depths.size() * params.vcs)),
      ports_(fixed_array<OutputPort>(downstream_depths.size())),
      pool_(pool),
      credits_(downstream_depths, params),
      params_(params),
      packets_(packets),
      pacers_(rates.begin(), rates.end()),
      classes_(params.vc_owners().empty() ? 0 : downstream_depths.size(), ClassArbiter(params.classes)) {}

void OutputQueues::push(Port port, Flit flit, CoreStep crossed, Cycle now) {
  pool_.push(queue(port, flit.vc)) = {flit, crossed};
  ports_[port].occupied |= bit(flit.vc);
  ports_[port].held.add(now);
  busy_[port / 64] |= bit(port % 64);
  ++flits_;
}

FlitCount OutputQueues::flits_crossed(Port port, CoreStep step) const {
  FlitCount crossed = 0;
  for_each_bit(ports_[port].occupied, [&](unsigned vc) {
    crossed +=
        pool_.count_leading(queue(port, vc), [&](const OutputFlit& each) { return each.crossed <= step; });
  });
  return crossed;
}

std::span<const Crossing> OutputQueues::pick(CoreStep step, Cycle now, Crossing* room, Stalls& stalls) const {
  Crossing* end = room;
  for (unsigned first = 0; first < credits_.ports(); first += 64) {
    for_each_bit(busy_[first / 64], [&](unsigned offset) {
      const auto port = static_cast<Port>(first + offset);
      if (const std::optional<Vc> vc = pick_at(port, step, now, stalls)) *end++ = {.output = port, .vc = *vc};
    });
  }
  stalls.link_busy -= end - room;
  return {room, end};
}

/// Counts every queue that could send as finding the link busy, the one that it picks too.
std::optional<Vc> OutputQueues::pick_at(Port port, CoreStep step, Cycle now, Stalls& stalls) const {
  VcMask able = 0;
  for_each_bit(ports_[port].occupied, [&](unsigned vc) {
    if (front(port, vc).crossed > step) return;
    const bool can_go = has_credit(port, vc);
    able |= VcMask{can_go} << vc;
    (can_go ? stalls.link_busy : stalls.no_credit) += 1;
  });
  if (able == 0 || (!pacers_.empty() && !pacers_[port].ready(now))) return std::nullopt;
  if (!classes_.empty()) able = keep_class_that_is_due(port, able);
  auto first = static_cast<Vc>(lowest_bit(able));
  for_each_bit(able & (able - 1), [&](unsigned vc) {
    if (front(port, vc).crossed < front(port, first).crossed) first = static_cast<Vc>(vc);
  });
  return first;
}

VcMask OutputQueues::keep_class_that_is_due(Port port, VcMask able) const {
  TrafficClassMask wanting = 0;
  for_each_bit(able, [&](unsigned vc) { wanting |= bit(params_.class_of(vc)); });
  const TrafficClassId due = classes_[port].pick(wanting);
  for_each_bit(able, [&](unsigned vc) { able &= ~(VcMask{params_.class_of(vc) != due} << vc); });
  return able;
}

Flit OutputQueues::send(Port port, Vc vc, Cycle now) {
  PooledQueue& list = queue(port, vc);
  const Flit flit = pool_.front(list).flit;
  pool_.pop(list);
  --flits_;

  credits_.acquire(port, vc);
  if (params_.moves_whole_packets() && flit.head() && !credits_.reserve(port, vc, room_needed(flit)))
    fail(Check::credit_underflow, port);
  credits_.spend(port, vc, flit.tail());
  credits_.downstream(port).send(flit, vc);

  OutputPort& output = ports_[port];
  output.held.remove(now);
  output.occupied &= ~(VcMask{list.size() == 0} << vc);
  busy_[port / 64] &= ~(std::uint64_t{output.occupied == 0} << port % 64);
  if (!pacers_.empty()) pacers_[port].send(now);
  if (!classes_.empty()) classes_[port].serve(params_.class_of(vc));
  return flit;
}

void OutputQueues::clear_counters(Cycle now) {
  for (OutputPort& output : std::span(ports_.get(), credits_.ports())) output.held.clear(now);
  credits_.clear_flit_counts();
}

void OutputQueues::reset() {
  credits_.reset();
  for (PooledQueue& each : std::span(queues_.get(), std::size_t{credits_.ports()} * credits_.vcs()))
    pool_.clear(each);
  std::fill_n(ports_.get(), credits_.ports(), OutputPort{});
  flits_ = 0;
  busy_ = {};
  for (Pacer& pacer : pacers_) pacer.reset();
  for (ClassArbiter& arbiter : classes_) arbiter.reset();
}

}  // namespace flitwave
