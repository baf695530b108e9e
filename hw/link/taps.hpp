// The two ends of a link, and a tap for each direction: a value that a sender keeps beside its own state.
#pragma once

#include <span>

#include "flitwave/hw/link/delay_line.hpp"
#include "flitwave/hw/link/flit.hpp"

namespace flitwave {

/// A base of whatever a receiver wants a flit brought straight to, such as the buffer of one VC.
struct FlitInlet {};

struct FlitArrival {
  FlitInlet* inlet;
  Flit flit;
};

/// Hands over a cycle's flits, all for the inlets of receivers that named this function.
using DeliverFlits = void(std::span<const FlitArrival>);

/// Receivers only take note: they must not send before the next rising edge.
class FlitReceiver {
 public:
  virtual ~FlitReceiver() = default;

  virtual void receive_flit(Port port, Flit flit) = 0;

  /// A receiver that gets many flits names both of these, and saves a virtual call for each. It then gets
  /// `receive_flit` only for a VC that has no inlet, and as soon as that flit is sent.
  virtual DeliverFlits* deliverer() const { return nullptr; }
  virtual FlitInlet* inlet(Port /*port*/, Vc /*vc*/) { return nullptr; }
};

using FlitLine = DelayLine<FlitArrival>;

struct FlitTap {
  FlitLine* line = nullptr;
  FlitInlet* inlet = nullptr;

  /// The flit crosses on the VC given.
  template <Room kRoom = Room::to_be_found>
  void post(const Flit& flit, Vc vc) const {
    FlitArrival& arrival = line->post<kRoom>();
    arrival.inlet = inlet;
    arrival.flit = flit;
    arrival.flit.vc = vc;
  }
};

/// The sender's end of one VC of a link.
struct alignas(32) OutputVc {
  std::int32_t credits = 0;
  std::uint32_t plain_below = 0;  // from 0 up to this, a credit that returns needs only to be counted
  FlitTap downstream;
  std::uint64_t flits_sent = 0;

  bool count_credit_if_plain() {
    if (static_cast<std::uint32_t>(credits) >= plain_below) return false;
    ++credits;
    return true;
  }
};

class CreditReceiver {
 public:
  virtual ~CreditReceiver() = default;

  /// A port's VCs, if the link is to count their credits. The receiver then hears only of those that are not
  /// plain.
  virtual std::span<OutputVc> output_vcs(Port /*port*/) { return {}; }
  virtual void receive_credit(Port port, Vc vc) = 0;
};

struct CreditTap;

struct CreditArrival {
  OutputVc* vc;
  const CreditTap* tap;
};

using CreditLine = DelayLine<CreditArrival>;

struct CreditTap {
  CreditLine* line = nullptr;
  OutputVc* vcs = nullptr;
  CreditReceiver* receiver = nullptr;
  Port port = 0;

  /// The VC must exist, and the tap stay where it is.
  template <Room kRoom = Room::to_be_found>
  void post(Vc vc) const {
    line->post<kRoom>() = {vcs + vc, this};
  }
};

}  // namespace flitwave
