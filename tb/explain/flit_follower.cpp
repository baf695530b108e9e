#include <algorithm>

#include "flitwave/tb/explain/recorder.hpp"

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

  void departed(RouterId router, const Departure& departure) override {
    const Packet& packet = fabric_.packets()[departure.flit.packet];
    if (packet.message.id != id_) return;
    trips_.resize(packet.message.flits);
    Trip& trip = trips_[departure.flit.index];
    Stay& stay = trip.stays.emplace_back(Stay{.input = {router, departure.input},
                                              .output = departure.output,
                                              .arrivals = {departure.arrived},
                                              .departures = {fabric_.now()}});
    add_wait(stay, {departure.arrived, fabric_.now() - departure.arrived, Cause::lost_switch});
    const Wire wire = fabric_.topology().output({router, departure.output});
    if (!wire.to_router()) trip.ejected = fabric_.now();
    if (!departure.deflected_by) return;
    const auto hops_from = [&](RouterId from) {
      return fabric_.config().routing->shortest(from, packet.header.destination.router).hops;
    };
    stay.deflected_by = departure.deflected_by;
    stay.hops_added = std::max(1 + hops_from(wire.to.router), hops_from(router)) - hops_from(router);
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
