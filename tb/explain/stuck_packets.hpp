#pragma once

#include <optional>
#include <unordered_map>

#include "flitwave/hw/fabric/fabric.hpp"
#include "flitwave/tb/stats/watcher.hpp"

namespace flitwave {

/// Notes when each packet in the fabric last advanced: its head reached a buffer, or a flit left for its
/// destination. Flits that only close up behind a stuck head do not count.
class StuckPackets final : public Watcher, private SwitchObserver {
 public:
  struct Stuck {
    Cycle since = 0;
    Cycle created = 0;
    PacketId id = 0;

    auto operator<=>(const Stuck&) const = default;
  };

  explicit StuckPackets(Fabric& fabric) : fabric_(fabric) { fabric_.add_observer(*this); }
  StuckPackets(const StuckPackets&) = delete;
  StuckPackets& operator=(const StuckPackets&) = delete;
  ~StuckPackets() override { fabric_.remove_observer(*this); }

  /// The packet that has gone longest without advancing; of equals, the first created. None if the fabric is
  /// empty.
  std::optional<Stuck> longest() const;

 private:
  void flit_injected(const Packet& packet, Flit flit, Cycle now) override;
  void flit_arrived(RouterId router, Port port, Flit flit) override;
  void queued_at_output(RouterId router, Port port, Flit flit, Cycle ready) override;
  void departed(RouterId router, const Departure& departure) override;
  void packet_delivered(const Packet& packet, Cycle /*now*/) override { packets_.erase(packet.message.id); }
  void packet_dropped(const Message& message, Cycle /*now*/) override { packets_.erase(message.id); }
  void advance(Flit flit, Cycle cycle);

  Fabric& fabric_;
  std::unordered_map<PacketId, Stuck> packets_;
};

}  // namespace flitwave
