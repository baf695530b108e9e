#include "flitwave/hw/blocks/output_queues.hpp"

namespace flitwave {

OutputQueues::OutputQueues(std::span<const FlitCount> downstream_depths, std::span<const double> rates,
                           const RouterParams& params, const PacketPool& packets)
    : params_(params),
      packets_(packets),
      credits_(downstream_depths, params),
      queues_(downstream_depths.size() * params.vcs),
      ports_(downstream_depths.size()),
      pacers_(rates.begin(), rates.end()),
      classes_(params.classes.empty() ? 0 : ports_.size(), ClassArbiter(params.classes)) {}

void OutputQueues::push(Port port, const Entry& entry, Cycle now) {
  OutputPort& output = ports_[port];
  if (output.occupied == 0) busy_.push_back(port);
  output.occupied |= bit(entry.flit.vc);
  output.held.add(now);
  queue_of(port, entry.flit.vc).push(entry);
}

std::span<const OutputQueues::Pick> OutputQueues::pick(CoreStep step, Cycle now, Stalls& stalls) {
  picks_.clear();
  for (const Port port : busy_) {
    VcMask able = 0;
    for_each_bit(ports_[port].occupied, [&](unsigned vc) {
      if (queue(port, vc).front().crossed > step) return;
      const bool can_go = has_credit(port, vc);
      able |= VcMask{can_go} << vc;
      (can_go ? stalls.link_busy : stalls.no_credit) += 1;
    });
    if (able == 0 || (!pacers_.empty() && !pacers_[port].ready(now))) continue;
    if (!classes_.empty()) able = keep_class_that_is_due(port, able);
    auto first = static_cast<Vc>(lowest_bit(able));
    for_each_bit(able & (able - 1), [&](unsigned vc) {
      if (queue(port, vc).front().crossed < queue(port, first).front().crossed) first = static_cast<Vc>(vc);
    });
    picks_.push_back({port, first});
  }
  stalls.link_busy -= picks_.size();
  return picks_;
}

VcMask OutputQueues::keep_class_that_is_due(Port port, VcMask able) const {
  TrafficClassMask wanting = 0;
  for_each_bit(able, [&](unsigned vc) { wanting |= bit(params_.class_of(vc)); });
  const TrafficClassId due = classes_[port].pick(wanting);
  for_each_bit(able, [&](unsigned vc) { able &= ~(VcMask{params_.class_of(vc) != due} << vc); });
  return able;
}

Flit OutputQueues::send(Pick pick, Cycle now) {
  const auto [port, vc] = pick;
  Fifo<Entry>& flits = queue_of(port, vc);
  const Flit flit = flits.pop().flit;
  OutputVc& downstream = credits_.acquire(port, vc);
  if (params_.moves_whole_packets() && flit.head() && !credits_.reserve(port, vc, room_needed(flit)))
    fail(Check::credit_underflow, port);
  credits_.spend(port, vc, downstream, flit.tail());
  downstream.send(flit, vc);

  OutputPort& output = ports_[port];
  output.held.remove(now);
  output.occupied &= ~(VcMask{flits.empty()} << vc);
  if (output.occupied == 0) {
    *std::ranges::find(busy_, port) = busy_.back();
    busy_.pop_back();
  }
  if (!pacers_.empty()) pacers_[port].send(now);
  if (!classes_.empty()) classes_[port].serve(params_.class_of(vc));
  return flit;
}

void OutputQueues::clear_counters(Cycle now) {
  for (OutputPort& output : ports_) output.held.clear(now);
}

void OutputQueues::reset() {
  credits_.reset();
  for (Fifo<Entry>& each : queues_) each.clear();
  std::ranges::fill(ports_, OutputPort{});
  busy_.clear();
  for (Pacer& pacer : pacers_) pacer.reset();
  for (ClassArbiter& arbiter : classes_) arbiter.reset();
}

}  // namespace flitwave
