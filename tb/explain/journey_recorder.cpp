#include "flitwave/tb/explain/journey_recorder.hpp"

#include <algorithm>
#include <unordered_map>

#include "flitwave/hw/probe/activity.hpp"

namespace flitwave {
namespace {

using Blocker = std::optional<PacketId>;

void add_wait(Stay& stay, const Wait& wait) {
  if (wait.cycles <= 0) return;
  Wait* const last = stay.waits.empty() ? nullptr : &stay.waits.back();
  if (last != nullptr && last->end() == wait.from && last->cause == wait.cause &&
      last->blocker == wait.blocker) {
    last->cycles += wait.cycles;
  } else {
    stay.waits.push_back(wait);
  }
}

class JourneyRecorder final : public Watcher, private SwitchObserver {
 public:
  JourneyRecorder(Fabric& fabric, PacketId id)
      : fabric_(fabric), id_(id), latest_sent_(fabric.topology().terminals()) {
    fabric_.add_observer(*this);
  }
  JourneyRecorder(const JourneyRecorder&) = delete;
  JourneyRecorder& operator=(const JourneyRecorder&) = delete;
  ~JourneyRecorder() override { fabric_.remove_observer(*this); }

  std::optional<Journey> journey;

 private:
  struct SentFlit {
    PacketId packet = 0;
    Cycle cycle = -1;
  };

  /// At the source, the packet waits for those ahead of it until their last flit has gone, then for credits.
  void flit_injected(const Packet& packet, Flit flit, Cycle now) override {
    const Message& message = packet.message;
    const SentFlit before = std::exchange(latest_sent_[message.source], {message.id, now});
    if (message.id != id_) return;
    if (flit.head()) {
      journey.emplace(Journey{message})
          .stays.push_back({.arrivals = std::vector(message.flits, message.created)});
    }
    Stay& source = journey->stays.front();
    const Cycle ready = flit.head() ? message.created : source.departures.back() + 1;
    const Cycle link_free = std::max(ready, before.cycle + 1);
    add_wait(source, {ready, link_free - ready, Cause::source_queue, before.packet});
    add_wait(source, {link_free, now - link_free, Cause::no_credit});
    source.departures.push_back(now);
  }

  void packet_delivered(const Packet& packet, bool /*measured*/, Cycle now) override {
    if (packet.message.id != id_) return;
    journey->delivered = true;
    journey->until = now;
  }

  bool wants_to_stop(Cycle /*next*/) override { return journey && journey->delivered; }

  void flit_arrived(const Switch& router, Port port, Flit flit) override {
    if (router.context().packets[flit.packet].message.id != id_) return;
    const Address input{router.id(), port};
    if (flit.head()) {
      stays_at_.emplace(router.id(), journey->stays.size());
      journey->stays.push_back({.input = input, .vc = flit.vc});
    }
    for_each_stay_at(router, [&](Stay& stay) {
      const bool is_next = stay.input == input && stay.vc == flit.vc && stay.arrivals.size() == flit.index;
      if (is_next) stay.arrivals.push_back(router.now());
    });
  }

  void routed(const Switch& router, VcIndex input, std::span<const Candidate> candidates) override {
    const InputVc& vc = router.inputs()[input];
    const Packet& packet = router.packet_at(vc);
    routed_packets_[key_of(router, input)] = packet.message.id;
    if (packet.message.id != id_) return;
    Stay& stay = journey->stays.back();
    stay.output = vc.output;
    stay.candidates.assign(candidates.begin(), candidates.end());
    if (packet.header.intermediate != kNoRouter) stay.intermediate = packet.header.intermediate;
  }

  void allocated(const Switch& router, std::span<const Request> grants) override {
    for_each_stay_at(router, [&](Stay& stay) {
      if (stay.departures.size() < stay.arrivals.size()) note_cycle(router, stay, grants);
    });
  }

  void note_cycle(const Switch& router, Stay& stay, std::span<const Request> grants) const {
    const VcIndex index = router.inputs().index_of(stay.input.port, stay.vc);
    const InputVc& vc = router.inputs()[index];
    const auto wait = [&](Cause cause, Blocker blocker = {}) {
      add_wait(stay, {router.now(), 1, cause, blocker});
    };
    const PacketId front = router.packet_at(vc).message.id;
    if (front != id_ || router.inputs().front(vc).index != stay.departures.size())
      return wait(Cause::behind_packet, front);
    if (vc.state == VcState::active) stay.output_vc = vc.output_vc;
    switch (activity_of(router, index, grants)) {
      case Activity::moving:
        return stay.departures.push_back(router.now());
      case Activity::route:
        return wait(Cause::route);
      case Activity::vc_alloc:
        return wait(Cause::vc_alloc);
      case Activity::no_vc:
        return wait(Cause::no_vc, vc_holder(router, vc));
      case Activity::no_credit:
        return wait(Cause::no_credit, downstream_packet(router, vc.output, vc.output_vc));
      case Activity::lost_switch:
        return wait(Cause::lost_switch, switch_winner(router, vc, grants));
      default:
        return wait(Cause::store_and_forward);
    }
  }

  /// The packet on the first VC that this head could have used.
  Blocker vc_holder(const Switch& router, const InputVc& vc) const {
    const VcMask taken = vc.allowed & ~router.credits().free_vcs(vc.output);
    const auto output_vc = static_cast<Vc>(lowest_bit(taken != 0 ? taken : vc.allowed));
    const VcIndex holder = router.credits().holder(vc.output, output_vc);
    if (taken == 0 || holder == CreditCounters::kDraining)
      return downstream_packet(router, vc.output, output_vc);
    return routed_packets_.at(key_of(router, holder));
  }

  /// The packet at the front of the buffer that an output VC feeds, unless that is this one.
  Blocker downstream_packet(const Switch& router, Port output, Vc output_vc) const {
    const Wire wire = fabric_.topology().output({router.id(), output});
    if (!wire.to_router()) return std::nullopt;
    const Switch& next = fabric_.router(wire.to.router);
    const InputVc& vc = next.inputs()[next.inputs().index_of(wire.to.port, output_vc)];
    if (vc.count == 0 || next.packet_at(vc).message.id == id_) return std::nullopt;
    return next.packet_at(vc).message.id;
  }

  /// The packet that took the output, or else the one that took the input.
  static Blocker switch_winner(const Switch& router, const InputVc& vc, std::span<const Request> grants) {
    Blocker winner;
    for (const Request& grant : grants) {
      const InputVc& other = router.inputs()[grant.label];
      if (other.output == vc.output) return router.packet_at(other).message.id;
      if (other.port == vc.port) winner = router.packet_at(other).message.id;
    }
    return winner;
  }

  template <class Visit>
  void for_each_stay_at(const Switch& router, Visit visit) {
    for (auto [each, end] = stays_at_.equal_range(router.id()); each != end; ++each)
      visit(journey->stays[each->second]);
  }

  static std::uint64_t key_of(const Switch& router, VcIndex index) {
    return std::uint64_t{router.id()} << 16U | index;
  }

  Fabric& fabric_;
  PacketId id_;
  std::vector<SentFlit> latest_sent_;                           // per terminal
  std::unordered_multimap<RouterId, std::size_t> stays_at_;     // a detour may pass a router twice
  std::unordered_map<std::uint64_t, PacketId> routed_packets_;  // the latest of each input VC
};

}  // namespace

RecordedRun record_journey(Simulation& simulation, PacketId packet, std::vector<Watcher*> watchers) {
  JourneyRecorder recorder(simulation.fabric(), packet);
  watchers.push_back(&recorder);
  Results results = simulation.run(watchers);
  if (recorder.journey && !recorder.journey->delivered) recorder.journey->until = results.cycles;
  return {std::move(recorder.journey), std::move(results)};
}

}  // namespace flitwave
