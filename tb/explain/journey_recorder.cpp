#include "flitwave/tb/explain/journey_recorder.hpp"

#include <algorithm>
#include <unordered_map>

#include "flitwave/hw/probe/activity.hpp"
#include "flitwave/tb/explain/flit_follower.hpp"

namespace flitwave {
namespace {

using Blocker = std::optional<PacketId>;

class JourneyRecorder final : public Recorder {
 public:
  using Recorder::Recorder;

 private:
  void flit_arrived(const Switch& router, Port port, Flit flit) override {
    if (router.context().packets[flit.packet].message.id != id_) return;
    const Address input{router.id(), port};
    if (flit.head()) {
      stays_at_.emplace(router.id(), journey_->stays.size());
      journey_->stays.push_back({.input = input, .vc = flit.vc});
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
    Stay& stay = journey_->stays.back();
    stay.output = vc.output;
    stay.candidates.assign(candidates.begin(), candidates.end());
    if (packet.header.intermediate != kNoRouter) stay.intermediate = packet.header.intermediate;
  }

  void allocated(const Switch& router, std::span<const Crossing> grants) override {
    for_each_stay_at(router, [&](Stay& stay) {
      if (stay.departures.size() < stay.arrivals.size()) note_cycle(router, stay, grants);
    });
  }

  void note_cycle(const Switch& router, Stay& stay, std::span<const Crossing> grants) const {
    const VcIndex index = router.inputs().index_of(stay.input.port, stay.vc);
    const InputVc& vc = router.inputs()[index];
    const auto wait = [&](Cause cause, Blocker blocker = {}) {
      add_wait(stay, {router.now(), 1, cause, blocker});
    };
    const PacketId front = router.packet_at(vc).message.id;
    if (front != id_ || vc.front_flit().index != stay.departures.size())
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
    const std::optional<VcIndex> holder = router.holder_of(vc.output, output_vc);
    if (!holder) return downstream_packet(router, vc.output, output_vc);
    return routed_packets_.at(key_of(router, *holder));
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
  static Blocker switch_winner(const Switch& router, const InputVc& vc, std::span<const Crossing> grants) {
    Blocker winner;
    for (const Crossing& grant : grants) {
      const InputVc& other = router.inputs()[grant.index];
      if (other.output == vc.output) return router.packet_at(other).message.id;
      if (other.input == vc.input) winner = router.packet_at(other).message.id;
    }
    return winner;
  }

  template <class Visit>
  void for_each_stay_at(const Switch& router, Visit visit) {
    for (auto [each, end] = stays_at_.equal_range(router.id()); each != end; ++each)
      visit(journey_->stays[each->second]);
  }

  static std::uint64_t key_of(const Switch& router, VcIndex index) {
    return std::uint64_t{router.id()} << 16U | index;
  }

  std::unordered_multimap<RouterId, std::size_t> stays_at_;     // a detour may pass a router twice
  std::unordered_map<std::uint64_t, PacketId> routed_packets_;  // the latest of each input VC
};

}  // namespace

RecordedRun record_journey(Simulation& simulation, PacketId packet, std::vector<Watcher*> watchers) {
  Fabric& fabric = simulation.fabric();
  const std::unique_ptr<Recorder> recorder = fabric.bufferless()
                                                 ? make_flit_follower(fabric, packet)
                                                 : std::make_unique<JourneyRecorder>(fabric, packet);
  watchers.push_back(recorder.get());
  Results results = simulation.run(watchers);
  return {recorder->finish(results.cycles), std::move(results)};
}

}  // namespace flitwave
