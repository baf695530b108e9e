#include "flitwave/tb/explain/recorder.hpp"

#include <algorithm>
#include <utility>

namespace flitwave {

Recorder::Recorder(Fabric& fabric, PacketId id)
    : fabric_(fabric),
      id_(id),
      latest_sent_(fabric.topology().terminals()),
      pacers_(latest_sent_.size(), Pacer(fabric.params().rates.terminals)) {
  fabric_.add_observer(*this);
}

std::optional<Journey> Recorder::finish(Cycle cycles) {
  if (!journey_) return std::nullopt;
  if (!journey_->delivered && !journey_->lost) journey_->until = cycles;
  complete(*journey_);
  return std::move(journey_);
}

void Recorder::add_wait(Stay& stay, const Wait& wait) {
  if (wait.cycles <= 0) return;
  Wait* const last = stay.waits.empty() ? nullptr : &stay.waits.back();
  if (last != nullptr && last->end() == wait.from && last->cause == wait.cause &&
      last->blocker == wait.blocker) {
    last->cycles += wait.cycles;
  } else {
    stay.waits.push_back(wait);
  }
}

void Recorder::packet_drawn(const Message& message, Cycle now) {
  if (message.id == id_) drawn_at_ = now;
}

/// At the source, the packet waits for those ahead of it until their last flit has gone, then until its
/// initial delay is over, then for credits.
void Recorder::flit_injected(const Packet& packet, Flit flit, Cycle now) {
  const Message& message = packet.message;
  const PacketId before = std::exchange(latest_sent_[message.source], message.id);
  const Cycle link_freed = pacers_[message.source].free_at();
  pacers_[message.source].send(now);
  if (message.id != id_) return;
  if (flit.head())
    journey_.emplace(Journey{message, packet.set})
        .stays.push_back({.vc = flit.vc, .arrivals = std::vector(message.flits, message.created)});
  Stay& source = journey_->stays.front();
  const Cycle ready = flit.head() ? message.created : source.departures.back() + 1;
  const Cycle link_free = std::max(ready, link_freed);
  const Cycle released = std::max(link_free, drawn_at_);
  add_wait(source, before == id_ ? Wait{ready, link_free - ready, Cause::serialisation}
                                 : Wait{ready, link_free - ready, Cause::source_queue, before});
  add_wait(source, {link_free, released - link_free, Cause::initial_delay});
  add_wait(source, {released, now - released, Cause::no_credit});
  source.departures.push_back(now);
}

void Recorder::packet_delivered(const Packet& packet, Cycle now) {
  if (packet.message.id != id_) return;
  journey_->delivered = true;
  journey_->until = now;
}

void Recorder::packet_dropped(const Message& message, Cycle now) {
  if (message.id != id_ || !journey_) return;
  journey_->lost = true;
  journey_->until = now;
}

}  // namespace flitwave
