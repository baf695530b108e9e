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
};

/// The end of a link that gets flits and returns credits.
class LinkReceiveIf : public virtual sc_core::sc_interface {
 public:
  virtual void attach_receiver(FlitReceiver& receiver, Port port) = 0;
  virtual void return_credit(Vc vc) = 0;
};

class Link final : public LinkSendIf, public LinkReceiveIf {
 public:
  void connect(Wires& wires, LinkTiming timing) {
    flits_ = &wires.flit_line(timing.flit_latency);
    credits_ = &wires.credit_line(timing.credit_latency);
  }

  void attach_sender(CreditReceiver& sender, Port port) override {
    sender_ = &sender;
    sender_port_ = port;
  }

  void attach_receiver(FlitReceiver& receiver, Port port) override {
    receiver_ = &receiver;
    receiver_port_ = port;
  }

  void send(Flit flit) override {
    require(last_sent_ != flits_->now(), Check::one_flit_per_cycle, sender_port_);
    last_sent_ = flits_->now();
    flits_->post(receiver_, receiver_port_, flit);
  }

  void return_credit(Vc vc) override { credits_->post(sender_, sender_port_, vc); }

  void reset() { last_sent_ = -1; }

 private:
  FlitLine* flits_ = nullptr;
  CreditLine* credits_ = nullptr;
  FlitReceiver* receiver_ = nullptr;
  CreditReceiver* sender_ = nullptr;
  Cycle last_sent_ = -1;
  Port receiver_port_ = 0;
  Port sender_port_ = 0;
};

}  // namespace flitwave
