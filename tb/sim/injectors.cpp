#include "flitwave/tb/sim/injectors.hpp"

namespace flitwave {
namespace {

std::uint64_t delivery_hash(const Message& message, Cycle now) {
  const std::uint64_t ends = std::uint64_t{message.source} << 32U | message.destination;
  return mix(mix(mix(mix(message.id + 1) + ends) + message.flits) + static_cast<std::uint64_t>(now));
}

}  // namespace

Injectors::Injectors(Terminals& terminals, const Topology& topology, unsigned vc_sets,
                     std::optional<VcSet> only_set, Workload& workload, JobWorkload* job,
                     std::vector<Measurement>& measurements, std::span<Watcher* const> watchers)
    : terminals_(terminals),
      connected_(topology),
      vc_sets_(vc_sets),
      only_set_(only_set),
      workload_(workload),
      job_(job),
      measurements_(measurements),
      watchers_(watchers),
      latest_alarm_(std::size_t{topology.terminals()} * vc_sets, kNever) {
  for (TerminalId terminal = 0; terminal < topology.terminals(); ++terminal) {
    for (unsigned set = 0; set < vc_sets; ++set) set_alarm(terminal, set, due(terminal, set));
  }
}

void Injectors::flit_delivered(const Packet& packet, bool tail, Cycle now) {
  const Message& message = packet.message;
  for (Measurement& each : measurements_) each.flit_delivered(message, now);
  if (!tail) return;
  fingerprint_ += delivery_hash(message, now);  // a sum, so that order within a cycle cannot matter
  for (Measurement& each : measurements_) each.packet_delivered(packet, now);
  for (Watcher* watcher : watchers_) watcher->packet_delivered(packet, now);
  for (const TerminalId terminal : workload_.delivered(message, now)) terminals_.wake(terminal);
}

void Injectors::begin_sending(Cycle now) {
  if (job_ != nullptr) {
    for (const TerminalId terminal : job_->advance(now)) terminals_.wake(terminal);
  }
  for (; next_alarm() <= now; alarms_.pop()) terminals_.wake(alarms_.top().second);
}

std::optional<Message> Injectors::next_message(TerminalId terminal, VcSet set, Cycle now) {
  constexpr unsigned kMostDrops = 1024;  // per cycle, so that a huge unroutable batch can be interrupted
  for (unsigned drops = 0;; ++drops) {
    if (const Cycle next = due(terminal, set); next > now || drops == kMostDrops) {
      set_alarm(terminal, set, std::max(next, now + 1));
      return std::nullopt;
    }
    const Message message = workload_.take(terminal, set);
    for (Measurement& each : measurements_) each.packet_drawn(message, now);
    for (Watcher* watcher : watchers_) watcher->packet_drawn(message, now);
    if (connected_(terminal, message.destination)) return message;
    drop(message, &TrafficStats::unroutable, now);
  }
}

/// Terminals that waited for the message wake in the next cycle, so that the result does not depend on the
/// order in which terminals run.
void Injectors::drop(const Message& message, Tally TrafficStats::*count, Cycle now) {
  for (Measurement& each : measurements_) each.packet_dropped(message, count, now);
  for (Watcher* watcher : watchers_) watcher->packet_dropped(message, now);
  for (const TerminalId terminal : workload_.dropped(message, now)) alarms_.emplace(now + 1, terminal);
}

void Injectors::flit_injected(const Packet& packet, Flit flit, Cycle now) {
  if (job_ != nullptr && flit.tail()) job_->injected(packet.message, now);
  for (Watcher* watcher : watchers_) watcher->flit_injected(packet, flit, now);
}

void Injectors::set_alarm(TerminalId terminal, VcSet set, Cycle at) {
  Cycle& latest = latest_alarm_[std::size_t{terminal} * vc_sets_ + set];
  if (at == kNever || at == latest) return;
  latest = at;
  alarms_.emplace(at, terminal);
}

}  // namespace flitwave
