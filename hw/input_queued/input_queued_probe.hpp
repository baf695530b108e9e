// The probe of an input-queued switch.
//
// The switch hands a flit to its link in the cycle of the grant; the probe plays it through the crossbar and
// onto the wire in the cycles in which the pipeline would have it there.
#pragma once

#include <vector>

#include "flitwave/hw/input_queued/queue_inspector.hpp"
#include "flitwave/hw/switch/probe.hpp"
#include "flitwave/models/core/fifo.hpp"

namespace flitwave {

class InputQueuedProbe final : public Probe {
 public:
  InputQueuedProbe(const ProbeSite& site, const QueueInspector& core);

  std::vector<Signal> signals() const override;
  void sample() override;

 private:
  /// Masks have a bit per VC.
  struct PortSignals {
    LinkSignals in;
    LinkSignals out;
    SignalValue in_credit = 0;
    SignalValue out_credit = 0;
    SignalValue vc_request = 0;
    SignalValue vc_grant = 0;
    SignalValue switch_request = 0;
    SignalValue switch_speculation = 0;
    SignalValue switch_grant = 0;
    SignalValue crossbar_select = kNoValue;
  };

  /// These last as long as a packet holds the input VC.
  struct PacketSignals {
    SignalValue packet = kNoValue;
    SignalValue route = kNoValue;
    SignalValue output_vc = kNoValue;
    SignalValue minimal_weight = kNoValue;
    SignalValue detour_weight = kNoValue;
    SignalValue detour = kNoValue;
    SignalValue intermediate = kNoValue;
  };

  struct VcSignals {
    SignalValue state = 0;
    SignalValue occupancy = 0;
    PacketSignals held;
    SignalValue credits = 0;  // of the output VC with this number
    SignalValue output_busy = 0;
  };

  struct Leaving {
    Cycle granted;
    Port input;
    Port output;
    LinkSignals flit;
  };

  void flit_arrived(RouterId router, Port port, Flit flit) override;
  void credit_arrived(RouterId router, Port port, Vc vc) override;
  void routed(RouterId router, Crossing route, PacketSlot slot,
              std::span<const Candidate> candidates) override;
  void vcs_requested(RouterId router, std::span<const Bid> bids) override;
  void vc_granted(RouterId router, Crossing route, Vc output_vc) override;
  void switch_requested(RouterId router, std::span<const Bid> bids) override;
  void switch_granted(RouterId router, std::span<const Crossing> grants) override;
  void departed(RouterId router, const Departure& departure) override;
  void was_reset(RouterId router) override;

  void read_vcs();
  void play_departures();
  void add_port_signals(Port port, std::vector<Signal>& signals) const;
  void add_vc_signals(Port port, Vc vc, std::vector<Signal>& signals) const;

  QueueInspector core_;
  std::vector<PortSignals> ports_;
  std::vector<PortSignals> coming_;  // gathered for the next sample
  std::vector<VcSignals> vcs_;
  Fifo<Leaving> to_crossbar_;
  Fifo<Leaving> to_wire_;
  bool ran_ = false;  // the switch has stepped since the last sample
};

}  // namespace flitwave
