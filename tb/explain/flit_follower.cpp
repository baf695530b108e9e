#include "flitwave/tb/explain/flit_follower.hpp"

#include <algorithm>

namespace flitwave {
namespace {

class FlitFollower final : public Recorder {
 public:
  using Recorder::Recorder;

 private:
  struct Trip {
    std::vector<Stay> stays;
    Cycle ejected = kNever;
  };

  void passed(const DeflectionSwitch& router, const Passage& passage) override {
    const Packet& packet = router.context().packets[passage.flit.packet];
    if (packet.message.id != id_) return;
    trips_.resize(packet.message.flits);
    Trip& trip = trips_[passage.flit.index];
    Stay& stay = trip.stays.emplace_back(Stay{.input = {router.id(), passage.input},
                                              .output = passage.output,
                                              .arrivals = {passage.arrived},
                                              .departures = {router.now()}});
    if (passage.arrived < router.now())
      stay.waits.push_back({passage.arrived, router.now() - passage.arrived, Cause::lost_switch});
    const Wire wire = fabric_.topology().output({router.id(), passage.output});
    if (!wire.to_router()) trip.ejected = router.now();
    if (!passage.deflected_by) return;
    const auto hops_from = [&](RouterId from) {
      return router.context().routing->shortest(from, packet.header.destination.router).hops;
    };
    stay.deflected_by = passage.deflected_by;
    stay.hops_added =
        std::max(1 + hops_from(wire.to.router), hops_from(router.id())) - hops_from(router.id());
  }

  void complete(Journey& journey) override {
    if (trips_.empty()) return;
    const auto last = std::ranges::max_element(trips_, {}, &Trip::ejected);
    journey.followed = static_cast<FlitCount>(
        std::min<std::size_t>(last - trips_.begin(), journey.stays.front().departures.size() - 1));
    for (Stay& stay : trips_[*journey.followed].stays) journey.stays.push_back(std::move(stay));
  }

  std::vector<Trip> trips_;  // per flit
};

}  // namespace

std::unique_ptr<Recorder> make_flit_follower(Fabric& fabric, PacketId packet) {
  return std::make_unique<FlitFollower>(fabric, packet);
}

}  // namespace flitwave
