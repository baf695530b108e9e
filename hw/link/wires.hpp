// The pipeline registers of all the links of a fabric, and its cycle count.
//
// Modules send on the rising edge. On the falling edge the count moves on and whatever is due in the new
// cycle is handed to its receiver. Every delay is at least one cycle, so no module sees another's output of
// the same cycle, and the order in which the kernel evaluates them never matters.
//
// Links of equal delay and one kind of receiver share a queue, which is thus in order of arrival. Memory
// follows what is in flight rather than the length of the links, and a credit reaches a sleeping switch
// without waking it.
#pragma once

#include <array>
#include <map>

#include <systemc>

#include "flitwave/hw/link/ports.hpp"

namespace flitwave {

class Wires : public sc_core::sc_module {
 public:
  sc_core::sc_in<bool> clk_i{"clk_i"};
  sc_core::sc_in<bool> rst_i{"rst_i"};

  explicit Wires(const sc_core::sc_module_name& name);

  /// Cycle 0 is the first rising edge after reset.
  Cycle now() const { return now_; }

  /// Whether no flit or credit is in flight.
  bool empty() const;

  /// Jumps the count forward. Only while the wires are empty.
  void skip(Cycle cycles) { now_ += cycles; }

  FlitLine& flit_line(Delay delay, DeliverFlits* deliver);
  CreditLine& credit_line(Delay delay) { return credit_lines_.try_emplace(delay, now_, delay).first->second; }

  /// Dummy counters that pass every credit to `receive_credit`, for a sender that keeps its own counts.
  CreditCounter* uncounted_vcs() { return uncounted_vcs_.data(); }

 private:
  void on_clock_edge();
  void advance();
  void reset();

  Cycle now_ = 0;
  bool cycle_ran_ = false;  // the latest rising edge was not in reset
  std::vector<DeliverFlits*> deliverers_;
  std::map<std::pair<Delay, std::size_t>, FlitLine> flit_lines_;  // by delay and deliverer
  std::map<Delay, CreditLine> credit_lines_;
  std::array<CreditCounter, kMaxVcs> uncounted_vcs_{};
};

}  // namespace flitwave
