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

  /// Returns credits without a virtual call, for VCs that exist. Valid after elaboration.
  virtual CreditTap credit_tap() const = 0;
};

class Link final : public LinkSendIf, public LinkReceiveIf {
 public:
  void connect(Wires& wires, LinkTiming timing) {
    wires_ = &wires;
    flit_latency_ = timing.flit_latency;
    credits_.line = &wires.credit_line(timing.credit_latency);
  }

  void attach_sender(CreditReceiver& sender, Port port) override {
    if (wires_ == nullptr) return;
    const std::span<CreditCount> counts = sender.credit_counts(port);
    credits_ = {credits_.line, counts.empty() ? wires_->no_counts() : counts.data(), &sender, port};
    counted_vcs_ = static_cast<Vc>(counts.empty() ? kMaxVcs : counts.size());
  }

  void attach_receiver(FlitReceiver& receiver, Port port) override {
    if (wires_ != nullptr)
      flits_ = {&wires_->flit_line(flit_latency_, receiver.deliverer()), &receiver, port};
  }

  void send(Flit flit) override {
    require(last_sent_ != wires_->now(), Check::one_flit_per_cycle, credits_.port);
    last_sent_ = wires_->now();
    flits_.post(flit, flit.vc);
  }

  /// The sender hears at once of a credit for a VC that it lacks.
  void return_credit(Vc vc) override {
    vc < counted_vcs_ ? credits_.post(vc) : credits_.receiver->receive_credit(credits_.port, vc);
  }
  FlitTap flit_tap() const override { return flits_; }
  CreditTap credit_tap() const override { return credits_; }

  void reset() { last_sent_ = -1; }

 private:
  FlitTap flits_;
  CreditTap credits_;
  Wires* wires_ = nullptr;  // none if it is unconnected
  Cycle last_sent_ = -1;
  Delay flit_latency_ = 0;
  Vc counted_vcs_ = 0;
};

}  // namespace flitwave
