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

  /// Sends without a virtual call, for a sender that itself keeps to a flit a cycle. Valid after elaboration.
  virtual FlitTap flit_tap() const = 0;
};

/// The end of a link that gets flits and returns credits.
class LinkReceiveIf : public virtual sc_core::sc_interface {
 public:
  virtual void attach_receiver(FlitReceiver& receiver, Port port) = 0;
  virtual void return_credit(Vc vc) = 0;

  /// Returns credits without a virtual call. Valid after elaboration.
  virtual CreditTap credit_tap() const = 0;
};

class Link final : public LinkSendIf, public LinkReceiveIf {
 public:
  void connect(Wires& wires, LinkTiming timing) {
    flits_.line = &wires.flit_line(timing.flit_latency);
    credits_.line = &wires.credit_line(timing.credit_latency);
  }

  void attach_sender(CreditReceiver& sender, Port port) override {
    credits_ = {credits_.line, &sender, port};
  }
  void attach_receiver(FlitReceiver& receiver, Port port) override {
    flits_ = {flits_.line, &receiver, port};
  }

  void send(Flit flit) override {
    require(last_sent_ != flits_.line->now(), Check::one_flit_per_cycle, credits_.port);
    last_sent_ = flits_.line->now();
    flits_.post(flit);
  }

  void return_credit(Vc vc) override { credits_.post(vc); }
  FlitTap flit_tap() const override { return flits_; }
  CreditTap credit_tap() const override { return credits_; }

  void reset() { last_sent_ = -1; }

 private:
  FlitTap flits_;
  CreditTap credits_;
  Cycle last_sent_ = -1;
};

}  // namespace flitwave
