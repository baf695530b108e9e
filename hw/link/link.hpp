// A link: a pipelined channel that carries at most one flit a cycle one way, and credits the other way.
//
// A flit sent in cycle t can be used downstream in cycle t + flit_latency, and a credit returned in cycle t
// can be spent upstream in cycle t + credit_latency.
#pragma once

#include <vector>

#include <systemc>

#include "flitwave/hw/core/check.hpp"
#include "flitwave/hw/core/link_timing.hpp"
#include "flitwave/hw/link/wires.hpp"

namespace flitwave {

/// The end of a link that sends flits and gets credits back.
class LinkSendIf : public virtual sc_core::sc_interface {
 public:
  virtual void attach_sender(CreditReceiver& sender, Port port) = 0;

  /// Checks that the link is free in this cycle.
  virtual void send(Flit flit) = 0;

  /// A port for each VC, which sends without that check. Call it once, when both ends are attached.
  virtual std::vector<FlitPort> open_flit_ports(unsigned vcs) = 0;
};

/// The end of a link that gets flits and returns credits.
class LinkReceiveIf : public virtual sc_core::sc_interface {
 public:
  virtual void attach_receiver(FlitReceiver& receiver, Port port) = 0;

  /// Checks that the sender has this VC.
  virtual void return_credit(Vc vc) = 0;

  /// A port that returns credits without that check. Call it once, when both ends are attached.
  virtual CreditPort open_credit_port(unsigned credits_per_cycle) = 0;
};

/// A link that is never connected accepts attachments, and opens ports that must not be used.
class Link final : public LinkSendIf, public LinkReceiveIf {
 public:
  void connect(Wires& wires, LinkTiming timing);
  void attach_sender(CreditReceiver& sender, Port port) override;
  void attach_receiver(FlitReceiver& receiver, Port port) override;
  bool has_receiver() const { return far_end_.receiver != nullptr; }

  void send(Flit flit) override;
  void return_credit(Vc vc) override;
  std::vector<FlitPort> open_flit_ports(unsigned vcs) override;
  CreditPort open_credit_port(unsigned credits_per_cycle) override;

  /// The check that `send` makes, for a sender that uses ports and has no crossbar to make it.
  void claim_cycle() {
    require(last_sent_ != wires_->now(), Check::one_flit_per_cycle, credit_target_.port);
    last_sent_ = wires_->now();
  }

  void reset() { last_sent_ = -1; }

 private:
  /// The receiver. It is also the inlet of every VC, unless the receiver takes its flits in batches.
  struct FarEnd : FlitInlet {
    FlitReceiver* receiver = nullptr;
    Port port = 0;
    bool takes_batches = false;
  };

  FlitInlet* inlet(Vc vc);
  static void deliver_one_by_one(std::span<const FlitArrival> arrivals);

  Wires* wires_ = nullptr;
  Cycle last_sent_ = -1;
  CreditTarget credit_target_;
  CreditLine* credit_line_ = nullptr;
  FarEnd far_end_;
  FlitLine* flit_line_ = nullptr;
  Delay flit_latency_ = 0;
  Vc sender_vcs_ = 0;
};

}  // namespace flitwave
