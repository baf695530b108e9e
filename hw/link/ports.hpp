// The ends of a link, as the hardware on either side holds them. These ports are for the path that every
// flit takes, so they leave out the checks of Link::send and Link::return_credit.
#pragma once

#include <span>
#include <stdexcept>

#include "flitwave/hw/core/flit.hpp"
#include "flitwave/hw/link/delay_line.hpp"

namespace flitwave {

/// Where a link's flits land, such as an input port. A flit on a wire carries a pointer to its inlet, so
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

  virtual void receive_flit(Port /*port*/, Flit /*flit*/) {
    throw std::logic_error("a flit has no receiver");
  }

  /// A busy receiver overrides both of these instead, to save a virtual call per flit.
  virtual DeliverFlits* batch_delivery() const { return nullptr; }
  virtual FlitInlet* inlet(Port /*port*/) { return nullptr; }
};

using FlitLine = DelayLine<FlitArrival>;

/// Sends a link's flits, at most one a cycle, and counts them.
class FlitPort {
 public:
  FlitPort() = default;
  FlitPort(FlitLine& line, FlitInlet* inlet) : line_(&line), inlet_(inlet) {}

  /// The flit travels on the VC given.
  void send(const Flit& flit, Vc vc) {
    ++flits_sent_;
    FlitArrival& arrival = line_->post();
    arrival.inlet = inlet_;
    arrival.flit = flit;
    arrival.flit.vc = vc;
  }

  std::uint64_t flits_sent() const { return flits_sent_; }
  void clear_count() { flits_sent_ = 0; }

 private:
  FlitLine* line_ = nullptr;
  FlitInlet* inlet_ = nullptr;
  std::uint64_t flits_sent_ = 0;
};

/// The credit counter of one VC of a link. CreditCounters keeps these.
class CreditCounter {
 public:
  /// A VC without a credit of its own may still send; CreditCounters::can_send knows.
  bool has_own_credit() const { return credits_ > 0; }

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
};

class CreditReceiver {
 public:
  virtual ~CreditReceiver() = default;

  /// A port's VCs, if the link is to count their credits itself. That spares a call for most credits, and
  /// lets a switch sleep while its credits return.
  virtual std::span<CreditCounter> output_vcs(Port /*port*/) { return {}; }

  /// Called for each credit that the link did not count.
  virtual void receive_credit(Port port, Vc vc) = 0;
};

/// Where a link's credits go.
struct CreditTarget {
  CreditCounter* vcs = nullptr;
  CreditReceiver* receiver = nullptr;
  Port port = 0;
  Vc vc_count = 0;
};

struct CreditArrival {
  CreditCounter* vc;
  const CreditTarget* target;
};

using CreditLine = DelayLine<CreditArrival>;

/// Returns credits to the sender of a link.
class CreditPort {
 public:
  CreditPort() = default;

  /// The target must outlive the port.
  CreditPort(CreditLine& line, const CreditTarget& target)
      : line_(&line), vcs_(target.vcs), target_(&target) {}

  /// The VC must exist.
  void send(Vc vc) const { line_->post() = {vcs_ + vc, target_}; }

 private:
  CreditLine* line_ = nullptr;
  CreditCounter* vcs_ = nullptr;
  const CreditTarget* target_ = nullptr;
};

}  // namespace flitwave
