// The pipeline registers of all the links of a fabric, and its cycle count.
//
// Modules send on the rising edge. On the falling edge the count moves on and whatever is due in the new
// cycle is handed to its receiver. Every delay is at least one cycle, so no module sees another's output of
// the same cycle, and the order in which the kernel evaluates them never matters.
//
// Links of equal delay share one queue, which is then sorted by construction. Memory follows what is in
// flight rather than the length of the links, and a credit reaches a sleeping switch without waking it.
#pragma once

#include <cstdint>
#include <map>

#include <systemc>

#include "flitwave/hw/link/flit.hpp"
#include "flitwave/models/core/fifo.hpp"

namespace flitwave {

class FlitReceiver {
 public:
  virtual ~FlitReceiver() = default;
  virtual void receive_flit(Port port, Flit flit) = 0;
};

class CreditReceiver {
 public:
  virtual ~CreditReceiver() = default;
  virtual void receive_credit(Port port, Vc vc) = 0;
};

template <class Receiver, class Payload>
class DelayLine {
 public:
  DelayLine(const Cycle& now, Delay delay) : now_(now), delay_(delay) {}

  Cycle now() const { return now_; }
  bool empty() const { return queue_.empty(); }
  void clear() { queue_.clear(); }

  void post(Receiver* receiver, Port port, Payload payload) {
    queue_.push({receiver, static_cast<Delay>(now_ + delay_), port, payload});
  }

  /// Calls deliver(receiver, port, payload) for everything due now.
  template <class Deliver>
  void drain_due(Deliver deliver) {
    const auto due = static_cast<Delay>(now_);
    while (!queue_.empty() && queue_.front().due == due) {
      const Entry entry = queue_.pop();
      deliver(*entry.receiver, entry.port, entry.payload);
    }
  }

 private:
  struct Entry {
    Receiver* receiver;
    Delay due;  // the low bits of the cycle
    Port port;
    Payload payload;
  };

  const Cycle& now_;
  Delay delay_;
  Fifo<Entry> queue_;
};

/// One direction of one link, as a value that a sender can keep beside its own state.
template <class Receiver, class Payload>
struct Tap {
  DelayLine<Receiver, Payload>* line = nullptr;
  Receiver* receiver = nullptr;
  Port port = 0;

  void post(Payload payload) const { line->post(receiver, port, payload); }
};

using FlitLine = DelayLine<FlitReceiver, Flit>;
using CreditLine = DelayLine<CreditReceiver, Vc>;
using FlitTap = Tap<FlitReceiver, Flit>;
using CreditTap = Tap<CreditReceiver, Vc>;

class Wires : public sc_core::sc_module {
 public:
  sc_core::sc_in<bool> clk_i{"clk_i"};
  sc_core::sc_in<bool> rst_i{"rst_i"};

  explicit Wires(const sc_core::sc_module_name& name);

  /// Cycle 0 is the first rising edge after reset.
  Cycle now() const { return now_; }

  /// Whether no flit or credit is in flight.
  bool quiet() const;

  /// Jumps the count forward. Only for a fabric with nothing in it.
  void skip(Cycle cycles) { now_ += cycles; }

  FlitLine& flit_line(Delay delay) { return flit_lines_.try_emplace(delay, now_, delay).first->second; }
  CreditLine& credit_line(Delay delay) { return credit_lines_.try_emplace(delay, now_, delay).first->second; }

 private:
  void on_clock_edge();
  void advance();
  void reset();

  Cycle now_ = 0;
  bool cycle_ran_ = false;  // the latest rising edge was not in reset
  std::map<Delay, FlitLine> flit_lines_;
  std::map<Delay, CreditLine> credit_lines_;
};

}  // namespace flitwave
