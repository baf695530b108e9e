#include "flitwave/tb/sim/injectors.hpp"

namespace flitwave {

Injectors::Injectors(Terminals& terminals, const Topology& topology, unsigned vc_sets, Workload& workload,
                     Measurement& measurement, std::span<Watcher* const> watchers)
    : terminals_(terminals),
      connected_(topology),
      vc_sets_(vc_sets),
      workload_(workload),
      measurement_(measurement),
      watchers_(watchers),
      latest_alarm_(std::size_t{topology.terminals()} * vc_sets, kNever) {
  for (TerminalId terminal = 0; terminal < topology.terminals(); ++terminal)
    set_alarm(terminal, kRequests, workload.due(terminal, kRequests));
}

void Injectors::flit_delivered(const Packet& packet, bool tail, Cycle now) {
  const Message& message = packet.message;
  measurement_.flit_delivered(message, now);
  if (!tail) return;
  const bool measured = measurement_.packet_delivered(packet, now);
  for (Watcher* watcher : watchers_) watcher->packet_delivered(packet, measured, now);
  for (const TerminalId terminal : workload_.delivered(message, now)) terminals_.wake(terminal);
}

void Injectors::begin_sending(Cycle now) {
  for (; next_wake() <= now; alarms_.pop()) terminals_.wake(alarms_.top().second);
}

std::optional<Message> Injectors::next_message(TerminalId terminal, VcSet set, Cycle now) {
  constexpr unsigned kMostDrops = 1024;  // in a cycle, so that a huge batch of them can be interrupted
  for (unsigned drops = 0;; ++drops) {
    if (const Cycle due = workload_.due(terminal, set); due > now || drops == kMostDrops) {
      set_alarm(terminal, set, std::max(due, now + 1));
      return std::nullopt;
    }
    const Message message = workload_.take(terminal, set);
    measurement_.packet_drawn(message);
    for (Watcher* watcher : watchers_) watcher->packet_drawn(message, now);
    if (connected_(terminal, message.destination)) return message;
    drop(message, &TrafficStats::unroutable, now);
  }
}

/// Those that waited for the message wake in the next cycle, whether or not they have had their turn in this
/// one.
void Injectors::drop(const Message& message, Tally TrafficStats::*count, Cycle now) {
  measurement_.packet_dropped(message, count);
  for (Watcher* watcher : watchers_) watcher->packet_dropped(message, now);
  for (const TerminalId terminal : workload_.dropped(message, now)) alarms_.emplace(now + 1, terminal);
}

void Injectors::flit_injected(const Packet& packet, Flit flit, Cycle now) {
  measurement_.flit_injected(now);
  for (Watcher* watcher : watchers_) watcher->flit_injected(packet, flit, now);
}

void Injectors::set_alarm(TerminalId terminal, VcSet set, Cycle due) {
  Cycle& latest = latest_alarm_[std::size_t{terminal} * vc_sets_ + set];
  if (due == kNever || due == latest) return;
  latest = due;
  alarms_.emplace(due, terminal);
}

}  // namespace flitwave
