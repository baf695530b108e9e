#include "flitwave/tb/explain/journey_recorder.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "flitwave/tb/explain/recorder.hpp"

namespace flitwave {
namespace {

using Blocker = std::optional<PacketId>;

/// Follows a packet whose flits keep together, and notes in each cycle why its foremost flit in a router
/// waits.
class JourneyRecorder final : public Recorder {
 public:
  using Recorder::Recorder;

 private:
  void flit_arrived(RouterId router, Port port, Flit flit) override {
    note_arrival({.input = {router, port}, .vc = flit.vc}, flit, fabric_.now());
  }

  void queued_at_output(RouterId router, Port port, Flit flit, Cycle ready) override {
    note_arrival({.input = {router, port}, .vc = flit.vc, .output = port, .at_output = true}, flit, ready);
  }

  void note_arrival(const Stay& place, Flit flit, Cycle cycle) {
    if (id_of(flit) != id_) return;
    if (flit.head()) {
      stays_at_.emplace(place.input.router, journey_->stays.size());
      journey_->stays.push_back(place);
    }
    for_each_stay_at(place.input.router, [&](Stay& stay) {
      if (stay.input == place.input && stay.vc == place.vc && stay.at_output == place.at_output &&
          stay.arrivals.size() == flit.index)
        stay.arrivals.push_back(cycle);
    });
  }

  void routed(RouterId /*router*/, Crossing route, PacketSlot slot,
              std::span<const Candidate> candidates) override {
    const Packet& packet = fabric_.packets()[slot];
    if (packet.message.id != id_) return;
    Stay& stay = journey_->stays.back();
    stay.output = route.output;
    if (!candidates.empty()) stay.candidates.assign(candidates.begin(), candidates.end());
    if (packet.header.intermediate != kNoRouter) stay.intermediate = packet.header.intermediate;
  }

  void vc_granted(RouterId router, Crossing route, PacketSlot slot, Vc /*output_vc*/) override {
    holders_[{router, route.input, route.vc, route.output}] = fabric_.packets()[slot].message.id;
  }

  void switch_granted(RouterId router, std::span<const Crossing> /*grants*/) override {
    note_step(router, false);
  }
  void links_granted(RouterId router) override { note_step(router, true); }

  void departed(RouterId router, const Departure& departure) override {
    if (!fabric_.config().router.has_output_queues())
      left_output_queue(router, departure.output, departure.flit);
  }

  void left_output_queue(RouterId router, Port port, Flit flit) override {
    link_users_[{router, port}] = id_of(flit);
  }

  void note_step(RouterId router, bool at_output) {
    for_each_stay_at(router, [&](Stay& stay) {
      const std::size_t next = stay.departures.size();
      if (stay.at_output == at_output && next < stay.arrivals.size() && stay.arrivals[next] <= fabric_.now())
        note_step(stay, queues_at(router));
    });
  }

  /// A core with a speed-up takes several steps in a cycle. The first gives the cycle its cause, unless a
  /// flit leaves in any of them.
  void note_step(Stay& stay, const std::vector<QueueState>& queues) const {
    const Cycle now = fabric_.now();
    const QueueState& queue = *queue_of(stay, queues);
    const bool at_front = id_of(queue.front) == id_ && queue.front.index == stay.departures.size();
    if (at_front && queue.output_vc) stay.output_vc = queue.output_vc;
    const bool has_waited = !stay.waits.empty() && stay.waits.back().end() > now;
    if (at_front && queue.activity == Activity::moving) {
      if (has_waited && --stay.waits.back().cycles == 0) stay.waits.pop_back();
      stay.departures.push_back(now);
    } else if (!has_waited && (stay.departures.empty() || stay.departures.back() < now)) {
      const auto [cause, blocker] =
          at_front ? cause_of(stay.input.router, queue, queues) : cause_behind(stay, queue);
      add_wait(stay, {now, 1, cause, blocker});
    }
  }

  /// In a virtual output queue a head passes its first stages as it arrives, so the packet ahead of it costs
  /// it nothing until they are over.
  std::pair<Cause, Blocker> cause_behind(const Stay& stay, const QueueState& queue) const {
    const RouterParams& router = fabric_.config().router;
    if (router.queueing == Queueing::virtual_output && stay.departures.empty()) {
      const std::size_t awaited =
          router.switching == Switching::store_and_forward ? journey_->message.flits : 1;
      if (stay.arrivals.size() < awaited) return {Cause::store_and_forward, {}};
      const Cycle since = fabric_.now() - stay.arrivals[awaited - 1];
      if (since < router.pipeline.route) return {Cause::route, {}};
      if (since < router.pipeline.route + router.vc_to_switch_delay()) return {Cause::vc_alloc, {}};
    }
    return {Cause::behind_packet, id_of(queue.front)};
  }

  std::pair<Cause, Blocker> cause_of(RouterId router, const QueueState& queue,
                                     const std::vector<QueueState>& queues) const {
    switch (queue.activity) {
      case Activity::route:
        return {Cause::route, {}};
      case Activity::vc_alloc:
        return {Cause::vc_alloc, {}};
      case Activity::no_vc:
        return {Cause::no_vc, first_blocker(router, queue)};
      case Activity::no_credit:
        return {Cause::no_credit, first_blocker(router, queue)};
      case Activity::lost_switch:
        return {Cause::lost_switch, winner(queue, queues)};
      case Activity::link_busy:
        if (const Blocker sending = queue.at_output ? winner(queue, queues) : std::nullopt)
          return {Cause::link_busy, sending};
        if (const PacketId user = link_users_.at({router, queue.output}); user != id_)
          return {Cause::link_busy, user};
        return {Cause::serialisation, {}};
      default:
        return {Cause::store_and_forward, {}};
    }
  }

  /// The packet that holds the first VC that a queue wants, or that is at the front of the next buffer.
  Blocker first_blocker(RouterId router, const QueueState& queue) const {
    if (queue.waits_for.empty()) return std::nullopt;
    const Dependency& first = queue.waits_for.front();
    Stay next{.input = {router, first.port},
              .vc = first.vc,
              .at_output = first.kind == Dependency::Kind::output_queue};
    if (first.kind == Dependency::Kind::holder) {
      next.output = first.output;
      if (first.output == queue.output) return holders_.at({router, first.port, first.vc, first.output});
    } else if (first.kind == Dependency::Kind::downstream) {
      const Wire wire = fabric_.topology().output(next.input);
      if (!wire.to_router()) return std::nullopt;
      next.input = wire.to;
    }
    const std::vector<QueueState> queues = queues_at(next.input.router);
    const QueueState* const ahead = queue_of(next, queues);
    return ahead != nullptr && id_of(ahead->front) != id_ ? Blocker(id_of(ahead->front)) : std::nullopt;
  }

  /// The packet that took the output, or else the one that took the input.
  Blocker winner(const QueueState& queue, const std::vector<QueueState>& queues) const {
    Blocker found;
    for (const QueueState& other : queues) {
      if (other.activity != Activity::moving || other.at_output != queue.at_output) continue;
      if (other.output == queue.output) return id_of(other.front);
      if (other.port == queue.port) found = id_of(other.front);
    }
    return found;
  }

  std::vector<QueueState> queues_at(RouterId router) const {
    std::vector<QueueState> queues;
    fabric_.router(router).list_queues(queues);
    return queues;
  }

  /// Null if the buffer is empty. Of several queues that share it, the stay's output picks one.
  static const QueueState* queue_of(const Stay& stay, const std::vector<QueueState>& queues) {
    const QueueState* found = nullptr;
    for (const QueueState& queue : queues) {
      if (queue.at_output != stay.at_output || queue.port != stay.input.port || queue.vc != stay.vc) continue;
      if (found == nullptr || queue.output == stay.output) found = &queue;
    }
    return found;
  }

  template <class Visit>
  void for_each_stay_at(RouterId router, Visit visit) {
    for (auto [each, end] = stays_at_.equal_range(router); each != end; ++each)
      visit(journey_->stays[each->second]);
  }

  PacketId id_of(Flit flit) const { return fabric_.packets()[flit.packet].message.id; }

  std::unordered_multimap<RouterId, std::size_t> stays_at_;  // a detour may pass a router twice

  /// The latest packet to be granted a VC from each input VC to each output, and to use each output's link.
  std::map<std::tuple<RouterId, Port, Vc, Port>, PacketId> holders_;
  std::map<std::pair<RouterId, Port>, PacketId> link_users_;
};

}  // namespace

RecordedRun record_journey(Simulation& simulation, PacketId packet, std::vector<Watcher*> watchers) {
  Fabric& fabric = simulation.fabric();
  const std::unique_ptr<Recorder> recorder = !fabric.config().router.traits().keeps_flit_order
                                                 ? make_flit_follower(fabric, packet)
                                                 : std::make_unique<JourneyRecorder>(fabric, packet);
  watchers.push_back(recorder.get());
  Results results = simulation.run(watchers);
  return {recorder->finish(results.cycles), std::move(results)};
}

}  // namespace flitwave
