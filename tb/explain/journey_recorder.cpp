#include "flitwave/tb/explain/journey_recorder.hpp"

#include <algorithm>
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
    if (id_of(flit) != id_) return;
    const Address input{router, port};
    if (flit.head()) {
      stays_at_.emplace(router, journey_->stays.size());
      journey_->stays.push_back({.input = input, .vc = flit.vc});
    }
    for_each_stay_at(router, [&](Stay& stay) {
      const bool is_next = stay.input == input && stay.vc == flit.vc && stay.arrivals.size() == flit.index;
      if (is_next) stay.arrivals.push_back(fabric_.now());
    });
  }

  void routed(RouterId router, Crossing route, PacketSlot slot,
              std::span<const Candidate> candidates) override {
    const Packet& packet = fabric_.packets()[slot];
    routed_packets_[key_of(router, route.input, route.vc)] = packet.message.id;
    if (packet.message.id != id_) return;
    Stay& stay = journey_->stays.back();
    stay.output = route.output;
    stay.candidates.assign(candidates.begin(), candidates.end());
    if (packet.header.intermediate != kNoRouter) stay.intermediate = packet.header.intermediate;
  }

  void switch_granted(RouterId router, std::span<const Crossing> grants) override {
    for_each_stay_at(router, [&](Stay& stay) {
      if (stay.departures.size() < stay.arrivals.size()) note_cycle(stay, grants);
    });
  }

  void note_cycle(Stay& stay, std::span<const Crossing> grants) const {
    const RouterId router = stay.input.router;
    const QueueState queue = queue_at(stay.input, stay.vc).value();
    const auto wait = [&](Cause cause, Blocker blocker = {}) {
      add_wait(stay, {fabric_.now(), 1, cause, blocker});
    };
    if (id_of(queue.front) != id_ || queue.front.index != stay.departures.size())
      return wait(Cause::behind_packet, id_of(queue.front));
    if (queue.output_vc) stay.output_vc = queue.output_vc;
    switch (queue.activity) {
      case Activity::moving:
        return stay.departures.push_back(fabric_.now());
      case Activity::route:
        return wait(Cause::route);
      case Activity::vc_alloc:
        return wait(Cause::vc_alloc);
      case Activity::no_vc:
        return wait(Cause::no_vc, first_blocker(router, queue));
      case Activity::no_credit:
        return wait(Cause::no_credit, first_blocker(router, queue));
      case Activity::lost_switch:
        return wait(Cause::lost_switch, switch_winner(router, queue, grants));
      default:
        return wait(Cause::store_and_forward);
    }
  }

  /// The packet that holds the first VC that a queue wants, or that is at the front of the buffer downstream.
  Blocker first_blocker(RouterId router, const QueueState& queue) const {
    if (queue.waits_for.empty()) return std::nullopt;
    const Dependency& first = queue.waits_for.front();
    if (first.kind == Dependency::Kind::holder)
      return routed_packets_.at(key_of(router, first.port, first.vc));
    const Wire wire = fabric_.topology().output({router, first.port});
    const std::optional<QueueState> next = wire.to_router() ? queue_at(wire.to, first.vc) : std::nullopt;
    return next && id_of(next->front) != id_ ? Blocker(id_of(next->front)) : std::nullopt;
  }

  /// The packet that took the output, or else the one that took the input.
  Blocker switch_winner(RouterId router, const QueueState& queue, std::span<const Crossing> grants) const {
    Blocker winner;
    for (const Crossing& grant : grants) {
      const PacketId packet = routed_packets_.at(key_of(router, grant.input, grant.vc));
      if (grant.output == queue.output) return packet;
      if (grant.input == queue.port) winner = packet;
    }
    return winner;
  }

  /// None if the queue is empty.
  std::optional<QueueState> queue_at(Address input, Vc vc) const {
    std::vector<QueueState> queues;
    fabric_.router(input.router).list_queues(queues);
    for (QueueState& queue : queues) {
      if (queue.port == input.port && queue.vc == vc) return std::move(queue);
    }
    return std::nullopt;
  }

  template <class Visit>
  void for_each_stay_at(RouterId router, Visit visit) {
    for (auto [each, end] = stays_at_.equal_range(router); each != end; ++each)
      visit(journey_->stays[each->second]);
  }

  PacketId id_of(Flit flit) const { return fabric_.packets()[flit.packet].message.id; }

  static std::uint64_t key_of(RouterId router, Port port, Vc vc) {
    return (std::uint64_t{router} * kMaxPorts + port) * kMaxVcs + vc;
  }

  std::unordered_multimap<RouterId, std::size_t> stays_at_;     // a detour may pass a router twice
  std::unordered_map<std::uint64_t, PacketId> routed_packets_;  // the latest of each input VC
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
