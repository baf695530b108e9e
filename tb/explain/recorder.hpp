// Follows one packet at its two terminals. A subclass follows it through the switches.
#pragma once

#include "flitwave/hw/fabric/fabric.hpp"
#include "flitwave/tb/explain/journey.hpp"
#include "flitwave/tb/stats/watcher.hpp"

namespace flitwave {

class Recorder : public Watcher, protected SwitchObserver {
 public:
  Recorder(Fabric& fabric, PacketId id);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() override { fabric_.remove_observer(*this); }

  /// The journey, after a run of `cycles`. There is none if the packet never left its source.
  std::optional<Journey> finish(Cycle cycles);

 protected:
  /// Adds to the journey what can be known only at the end of the run.
  virtual void complete(Journey& /*journey*/) {}
  static void add_wait(Stay& stay, const Wait& wait);

  Fabric& fabric_;
  PacketId id_;
  std::optional<Journey> journey_;

 private:
  void packet_drawn(const Message& message, Cycle now) final;
  void flit_injected(const Packet& packet, Flit flit, Cycle now) final;
  void packet_delivered(const Packet& packet, Cycle now) final;
  void packet_dropped(const Message& message, Cycle now) final;
  bool wants_to_stop(Cycle /*next*/) final { return journey_ && (journey_->delivered || journey_->lost); }

  std::vector<PacketId> latest_sent_;  // per terminal
  std::vector<Pacer> pacers_;          // likewise; they follow the terminals' own
  Cycle drawn_at_ = 0;
};

/// For switches that send each flit its own way. The journey is that of the last flit to arrive.
std::unique_ptr<Recorder> make_flit_follower(Fabric& fabric, PacketId packet);

}  // namespace flitwave
