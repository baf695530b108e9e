// The two ends of a link, and a tap for each direction: a value that a sender keeps beside its own state.
#pragma once

#include <span>

#include "flitwave/hw/link/delay_line.hpp"
#include "flitwave/hw/link/flit.hpp"

namespace flitwave {

class FlitReceiver;

struct FlitArrival {
  FlitReceiver* receiver;
  Flit flit;
  Port port;
};

/// Hands over a cycle's flits, all for receivers that named this function.
using DeliverFlits = void(std::span<const FlitArrival>);

class FlitReceiver {
 public:
  virtual ~FlitReceiver() = default;

  /// Receivers only take note: they must not send before the next rising edge.
  virtual void receive_flit(Port port, Flit flit) = 0;

  /// A receiver that gets many flits names its own, and saves a virtual call for each.
  virtual DeliverFlits* deliverer() const { return deliver_each; }

  static void deliver_each(std::span<const FlitArrival> arrivals) {
    for (const FlitArrival& arrival : arrivals) arrival.receiver->receive_flit(arrival.port, arrival.flit);
  }
};

/// The credits of one VC.
struct CreditCount {
  std::int32_t credits = 0;
  std::uint32_t plain_below = 0;  // from 0 up to this, a credit that returns needs only to be counted

  bool count_if_plain() {
    if (static_cast<std::uint32_t>(credits) >= plain_below) return false;
    ++credits;
    return true;
  }
};

class CreditReceiver {
 public:
  virtual ~CreditReceiver() = default;

  /// A port's counts, if the link is to keep them. The receiver then hears only of credits that are not
  /// plain.
  virtual std::span<CreditCount> credit_counts(Port /*port*/) { return {}; }
  virtual void receive_credit(Port port, Vc vc) = 0;
};

struct CreditTap;

struct CreditArrival {
  CreditCount* count;
  const CreditTap* tap;
};

using FlitLine = DelayLine<FlitArrival>;
using CreditLine = DelayLine<CreditArrival>;

struct FlitTap {
  FlitLine* line = nullptr;
  FlitReceiver* receiver = nullptr;
  Port port = 0;

  /// The flit crosses on the VC given.
  void post(const Flit& flit, Vc vc) const {
    FlitArrival& arrival = line->post();
    arrival.receiver = receiver;
    arrival.port = port;
    arrival.flit = flit;
    arrival.flit.vc = vc;
  }
};

struct CreditTap {
  CreditLine* line = nullptr;
  CreditCount* counts = nullptr;
  CreditReceiver* receiver = nullptr;
  Port port = 0;

  /// The VC must exist, and the tap stay where it is.
  void post(Vc vc) const { line->post() = {counts + vc, this}; }
};

}  // namespace flitwave
