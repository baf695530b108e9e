// A link: a pipelined channel that carries at most one flit a cycle one way, and credits the other way.
//
// A flit sent in cycle t can be used downstream in cycle t + flit_latency, and a credit returned in cycle t
// can be spent upstream in cycle t + credit_latency.
#pragma once

#include <systemc>

#include "flitwave/hw/link/check.hpp"
#include "flitwave/hw/link/link_timing.hpp"
#include "flitwave/hw/link/wires.hpp"

namespace flitwave {

/// The end of a link that sends flits and gets credits back.
class LinkSendIf : public virtual sc_core::sc_interface {
 public:
  virtual void attach_sender(CreditReceiver& sender, Port port) = 0;
  virtual void send(Flit flit) = 0;

  /// Sends on one VC without a virtual call or a check. Valid after elaboration.
  virtual FlitTap flit_tap(Vc vc) = 0;
};

/// The end of a link that gets flits and returns credits.
class LinkReceiveIf : public virtual sc_core::sc_interface {
 public:
  virtual void attach_receiver(FlitReceiver& receiver, Port port) = 0;
  virtual void return_credit(Vc vc) = 0;

  /// Returns credits without a virtual call, for VCs that exist. Valid after elaboration.
  virtual CreditTap credit_tap() const = 0;
};

class Link final : public LinkSendIf, public LinkReceiveIf {
 public:
  void connect(Wires& wires, LinkTiming timing);
  void attach_sender(CreditReceiver& sender, Port port) override;
  void attach_receiver(FlitReceiver& receiver, Port port) override;
  bool has_receiver() const { return far_end_.receiver != nullptr; }

  void send(Flit flit) override;
  void return_credit(Vc vc) override;
  FlitTap flit_tap(Vc vc) override;
  CreditTap credit_tap() const override { return credits_; }

  /// For a sender that goes by its taps, and does not itself keep to a flit a cycle.
  void claim_cycle() {
    require(last_sent_ != wires_->now(), Check::one_flit_per_cycle, credits_.port);
    last_sent_ = wires_->now();
  }

  void reset() { last_sent_ = -1; }

 private:
  struct FarEnd : FlitInlet {
    FlitReceiver* receiver = nullptr;
    Port port = 0;
    bool has_inlets = false;  // of its own; otherwise this is its inlet
  };

  static void deliver_each(std::span<const FlitArrival> arrivals);

  Wires* wires_ = nullptr;  // none if it is unconnected
  Cycle last_sent_ = -1;
  CreditTap credits_;
  FarEnd far_end_;
  FlitLine* flit_line_ = nullptr;
  Delay flit_latency_ = 0;
  Vc counted_vcs_ = 0;
};

}  // namespace flitwave
