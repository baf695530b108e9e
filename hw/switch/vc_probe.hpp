// The part of a probe that every switch with VCs and credits shares: its links, allocators and input VCs.
//
// A switch without output queues hands a flit to its link in the cycle of the grant; the probe plays it
// through the crossbar and onto the wire in the cycles in which the pipeline would have it there.
#pragma once

#include <vector>

#include "flitwave/hw/link/credit_counters.hpp"
#include "flitwave/hw/switch/probe.hpp"
#include "flitwave/hw/switch/queue_state.hpp"
#include "flitwave/models/core/fifo.hpp"

namespace flitwave {

class VcProbe : public Probe {
 public:
  std::vector<Signal> signals() const override;
  void sample() override;

 protected:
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

  /// `credits` are those of the links that leave the switch.
  VcProbe(const ProbeSite& site, const CreditCounters& credits);

  /// The most flits that an input VC of this port can hold; 0 if it is unconnected.
  virtual FlitCount input_capacity(Port port) const = 0;

  /// Sets an input VC's `state` and `occupancy`, and corrects what `held` says of it.
  virtual void read_vc(VcIndex index, VcSignals& values) = 0;

  /// A kind's own signals of a VC, and the scopes that follow a port's VCs.
  virtual void add_own_vc_signals(Address /*port*/, Vc /*vc*/, std::vector<Signal>& /*signals*/) const {}
  virtual void add_own_scopes(Address /*port*/, std::vector<Signal>& /*signals*/) const {}

  /// What a kind shows of a queue that is not an input VC.
  struct QueueSignals {
    SignalValue state = 0;
    SignalValue occupancy = 0;
    SignalValue packet = kNoValue;  // at its front
  };

  using Probe::list;
  static void list(const QueueSignals& queue, const std::string& prefix, std::uint64_t capacity,
                   std::vector<Signal>& signals);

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
  void vc_granted(RouterId router, Crossing route, PacketSlot slot, Vc output_vc) override;
  void switch_requested(RouterId router, std::span<const Bid> bids) override;
  void switch_granted(RouterId router, std::span<const Crossing> grants) override;
  void departed(RouterId router, const Departure& departure) override;
  void left_output_queue(RouterId router, Port port, Flit flit) override;
  void was_reset(RouterId router) override;

  void read_vcs();
  void play_departures();
  void add_port_signals(Port port, std::vector<Signal>& signals) const;
  void add_vc_signals(Port port, Vc vc, std::vector<Signal>& signals) const;

  const CreditCounters& credits_;
  const RouterParams& params_;
  std::vector<PortSignals> ports_;
  std::vector<PortSignals> coming_;  // gathered for the next sample
  std::vector<VcSignals> vcs_;
  Fifo<Leaving> to_crossbar_;
  Fifo<Leaving> to_wire_;
  bool ran_ = false;  // the switch has stepped since the last sample
};

}  // namespace flitwave
