// A link: a pipelined channel that carries at most one flit a cycle one way, and credits the other way.
//
// A flit sent in cycle t can be used downstream in cycle t + flit_latency, and a credit returned in cycle t
// can be spent upstream in cycle t + credit_latency.
#pragma once

#include <systemc>

#include "flitwave/hw/core/check.hpp"
#include "flitwave/hw/core/link_timing.hpp"
#include "flitwave/hw/link/wires.hpp"

namespace flitwave {

/// A link that is never connected accepts attachments, and gives ports that must not be used.
class Link {
 public:
  void connect(Wires& wires, LinkTiming timing);
  void attach_sender(CreditReceiver& sender, Port port);
  void attach_receiver(FlitReceiver& receiver, Port port);
  bool has_receiver() const { return far_end_.receiver != nullptr; }

  /// Checks that the link is free in this cycle.
  void send(Flit flit);

  /// Checks that the sender has this VC.
  void return_credit(Vc vc);

  /// Ports that send without those checks. Ask for them once both ends are attached, and keep the FlitPort,
  /// which counts its flits.
  FlitPort flit_port();
  CreditPort credit_port();

  /// The check that `send` makes, for a sender that uses ports and has no crossbar to make it.
  void claim_cycle() {
    require(last_sent_ != wires_->now(), Check::one_flit_per_cycle, credit_target_.port);
    last_sent_ = wires_->now();
  }

  void reset() { last_sent_ = -1; }

 private:
  /// The receiver. It is also the inlet, unless the receiver takes its flits in batches.
  struct FarEnd : FlitInlet {
    FlitReceiver* receiver = nullptr;
    Port port = 0;
  };

  static void deliver_one_by_one(std::span<const FlitArrival> arrivals);

  Wires* wires_ = nullptr;
  Cycle last_sent_ = -1;
  // Each latency fills the padding of the member before it.
  [[no_unique_address]] CreditTarget credit_target_;
  Delay credit_latency_ = 0;
  [[no_unique_address]] FarEnd far_end_;
  Delay flit_latency_ = 0;
};

/// The links at the ports of one switch. They are one channel, because binding each to an sc_port would
/// cost the kernel more than a kilobyte for each switch.
struct SwitchLinks final : sc_core::sc_interface {
  std::span<Link* const> inputs;
  std::span<Link> outputs;
};

}  // namespace flitwave
