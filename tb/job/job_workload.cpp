#include "flitwave/tb/job/job_workload.hpp"

#include <algorithm>

#include "flitwave/hw/fabric/latency_bound.hpp"
#include "flitwave/tb/job/stall.hpp"

namespace flitwave {
namespace {

/// A slot is long enough for a lone message to go from a terminal to any neighbour's.
Cycle slot_length(const JobPlan& plan, const FabricParams& fabric) {
  const Topology& topology = fabric.routing->topology();
  Delay terminal = 0;
  for (TerminalId id = 0; id < topology.terminals(); ++id)
    terminal = std::max(terminal, topology.terminal_delay(id));
  Delay link = 0;
  topology.for_each_link([&](Address, const Wire& wire) { link = std::max(link, wire.delay); });
  const std::uint64_t bytes = plan.job[0].amount;
  return lone_latency(fabric, 2, link + 2 * terminal) +
         cycles_to_take(plan.flits_of(bytes) - plan.flits_of_packet(bytes, 0), fabric.rates.slowest());
}

/// One number for the source, destination and NIC of a send, within which messages keep their order.
std::uint64_t stream_of(const Operation& send) {
  return (std::uint64_t{send.rank} << 28U | send.peer) << 8U | send.nic;
}

}  // namespace

JobWorkload::JobWorkload(const JobPlan& plan, const FabricParams& fabric, TrafficClassId traffic_class,
                         std::size_t flow)
    : plan_(plan),
      flow_(flow),
      set_(static_cast<VcSet>(traffic_class * fabric.router.vc_sets)),
      slot_cycles_(plan.in_slots ? slot_length(plan, fabric) : 0),
      executor_(plan.job, slot_cycles_),
      nics_(fabric.routing->topology().terminals()) {
  for (const Operation& operation : plan.job.operations()) {
    stride_ = std::max(stride_, PacketId{operation.label} + 1);
    if (operation.kind == Operation::Kind::send)
      most_packets_ = std::max(most_packets_, plan.packets_of(operation.amount));
  }
}

std::span<const TerminalId> JobWorkload::advance(Cycle now) {
  if (!finished()) now_ = now;
  if (messages_out_ == 0) last_fed_ = now_;
  woken_.clear();
  for (const OperationId id : executor_.advance(now)) {
    ++messages_out_;
    const Operation& send = plan_.job[id];
    std::vector<Nic>& nics = nics_[woken_.emplace_back(plan_.placement[send.rank])];
    const auto busy = std::ranges::find(nics, send.nic, &Nic::number);
    (busy != nics.end() ? *busy : nics.emplace_back(Nic{send.nic})).sends.push(id);
  }
  return woken_;
}

Message JobWorkload::take(TerminalId terminal, VcSet /*set*/) {
  std::vector<Nic>& nics = nics_[terminal];
  Nic& nic = nics.front();
  const OperationId id = nic.sends.front();
  const Operation& send = plan_.job[id];
  const std::uint64_t index = nic.packets_taken++;
  if (index == 0) {
    const auto [latest, is_only] = latest_.try_emplace(stream_of(send), id);
    if (!is_only) transits_.at(std::exchange(latest->second, id)).follower = id;
    transits_[id].awaited = plan_.packets_of(send.amount) + (is_only ? 0 : 1);
  }
  if (nic.packets_taken == plan_.packets_of(send.amount)) {
    nic.sends.pop();
    nic.packets_taken = 0;
  }
  std::rotate(nics.begin(), nics.begin() + 1, nics.end());
  if (nics.back().sends.empty()) nics.pop_back();
  return {.id = send.label + index * stride_,
          .created = outcomes()[id].start,
          .source = terminal,
          .destination = plan_.placement[send.peer],
          .flits = plan_.flits_of_packet(send.amount, index),
          .tag = make_tag(flow_, kRequests),
          .context = id};
}

void JobWorkload::injected(const Message& message, Cycle now) {
  if (owns(message)) end_send_after(message, now);
}

std::span<const TerminalId> JobWorkload::delivered(const Message& message, Cycle now) {
  count_down(static_cast<OperationId>(message.context), now);
  return {};
}

/// The job goes on a cycle later, so that the result does not depend on the order in which terminals run.
std::span<const TerminalId> JobWorkload::dropped(const Message& message, Cycle now) {
  const auto send = static_cast<OperationId>(message.context);
  transits_.at(send).damaged = true;
  end_send_after(message, now);
  count_down(send, now + 1);
  return {};
}

void JobWorkload::end_send_after(const Message& message, Cycle now) {
  const auto send = static_cast<OperationId>(message.context);
  if (message.id == last_packet(plan_.job[send]) && !std::exchange(transits_.at(send).sent, true))
    executor_.end_send(send, now + 1);
}

void JobWorkload::count_down(OperationId send, Cycle now) {
  last_fed_ = now;
  while (send != kNoOperation && --transits_.at(send).awaited == 0) {
    const Transit transit = transits_.extract(send).mapped();
    --messages_out_;
    executor_.arrive(send, now, transit.damaged);
    if (transit.follower == kNoOperation) latest_.erase(stream_of(plan_.job[send]));
    send = transit.follower;
  }
}

void JobWorkload::require_progress() const {
  if (messages_out_ == 0 && next_event() == kNever && !finished()) require_finished(plan_.job, outcomes());
}

void JobWorkload::count_unsent(std::span<Tally> flows) const {
  for (const std::vector<Nic>& nics : nics_) {
    for (const Nic& nic : nics) {
      for (std::size_t at = 0; at < nic.sends.size(); ++at) {
        const std::uint64_t bytes = plan_.job[nic.sends[at]].amount;
        const std::uint64_t taken = at == 0 ? nic.packets_taken : 0;
        flows[flow_].packets += plan_.packets_of(bytes) - taken;
        flows[flow_].flits += plan_.flits_of(bytes, taken);
      }
    }
  }
}

}  // namespace flitwave
