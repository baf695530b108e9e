// The ends of a link, as the hardware on either side holds them. Link::send and Link::return_credit do the
// same job with every check; these ports are for the path that every flit takes.
#pragma once

#include <span>

#include "flitwave/hw/core/flit.hpp"
#include "flitwave/hw/link/delay_line.hpp"

namespace flitwave {

/// Where a flit is to land, such as the buffer of one VC. A flit on a wire carries a pointer to its inlet, so
/// delivery looks nothing up. The receiver derives its own type from this, and casts back to it.
struct FlitInlet {};

struct FlitArrival {
  FlitInlet* inlet;
  Flit flit;
};

/// Takes a cycle's flits for all the receivers that named this function, in one call.
using DeliverFlits = void(std::span<const FlitArrival>);

/// Flits arrive on the falling edge. A receiver may store them, but must not send before the next rising
/// edge.
class FlitReceiver {
 public:
  virtual ~FlitReceiver() = default;

  virtual void receive_flit(Port port, Flit flit) = 0;

  /// A busy receiver overrides both of these to save a virtual call per flit. `receive_flit` is then called
  /// only for a VC that has no inlet, at the moment when that flit is sent.
  virtual DeliverFlits* batch_delivery() const { return nullptr; }
  virtual FlitInlet* inlet(Port /*port*/, Vc /*vc*/) { return nullptr; }
};

using FlitLine = DelayLine<FlitArrival>;

/// Sends flits to one inlet. The ports of one link may send one flit a cycle between them.
class FlitPort {
 public:
  FlitPort() = default;

  /// Opens a link's first port, which books the link's room in the delay line.
  FlitPort(FlitLine& line, FlitInlet* inlet) : line_(&line), inlet_(inlet) { line.book(1); }

  /// Opens a further port of the same link.
  FlitPort(const FlitPort& first, FlitInlet* inlet) : line_(first.line_), inlet_(inlet) {}

  /// The flit travels on the VC given.
  void send(const Flit& flit, Vc vc) const {
    FlitArrival& arrival = line_->post_booked();
    arrival.inlet = inlet_;
    arrival.flit = flit;
    arrival.flit.vc = vc;
  }

 private:
  FlitLine* line_ = nullptr;
  FlitInlet* inlet_ = nullptr;
};

/// The sender's end of one VC of a link: its credit counter and its port. CreditCounters keeps these.
class alignas(32) OutputVc {
 public:
  /// A VC without a credit of its own may still send; CreditCounters::can_send knows.
  bool has_own_credit() const { return credits_ > 0; }

  void send(const Flit& flit, Vc vc) {
    ++flits_sent_;
    downstream_.send(flit, vc);
  }

  /// Counts a returning credit, unless it has to go through CreditReceiver::receive_credit.
  bool try_count_credit() {
    if (static_cast<std::uint32_t>(credits_) >= fast_count_limit_) return false;
    ++credits_;
    return true;
  }

 private:
  friend class CreditCounters;

  std::int32_t credits_ = 0;  // negative while the VC borrows from its port's shared pool
  // The link counts a credit itself while 0 <= credits_ < this. It is the buffer's depth, or 0 for never.
  std::uint32_t fast_count_limit_ = 0;
  FlitPort downstream_;
  std::uint64_t flits_sent_ = 0;
};

class CreditReceiver {
 public:
  virtual ~CreditReceiver() = default;

  /// A port's VCs, if the link is to count their credits itself. That spares a call for most credits, and
  /// lets a switch sleep while its credits return.
  virtual std::span<OutputVc> output_vcs(Port /*port*/) { return {}; }

  /// Called for each credit that the link did not count.
  virtual void receive_credit(Port port, Vc vc) = 0;
};

/// Where a link's credits go.
struct CreditTarget {
  OutputVc* vcs = nullptr;
  CreditReceiver* receiver = nullptr;
  Port port = 0;
};

struct CreditArrival {
  OutputVc* vc;
  const CreditTarget* target;
};

using CreditLine = DelayLine<CreditArrival>;

/// Returns credits to the sender of a link.
class CreditPort {
 public:
  CreditPort() = default;

  /// Books room in the delay line for so many credits a cycle. The target must outlive the port.
  CreditPort(CreditLine& line, const CreditTarget& target, unsigned per_cycle)
      : line_(&line), vcs_(target.vcs), target_(&target) {
    line.book(per_cycle);
  }

  /// The VC must exist.
  void send(Vc vc) const { line_->post_booked() = {vcs_ + vc, target_}; }

 private:
  CreditLine* line_ = nullptr;
  OutputVc* vcs_ = nullptr;
  const CreditTarget* target_ = nullptr;
};

}  // namespace flitwave
