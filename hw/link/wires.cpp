#include "flitwave/hw/link/wires.hpp"

#include <algorithm>

#include "flitwave/hw/link/process.hpp"

namespace flitwave {

Wires::Wires(const sc_core::sc_module_name& name) : sc_module(name) {
  FLITWAVE_HAS_PROCESS(Wires);
  SC_METHOD(on_clock_edge);
  sensitive << clk_i;
  dont_initialize();
}

bool Wires::quiet() const {
  const auto empty = [](const auto& entry) { return entry.second.empty(); };
  return std::ranges::all_of(flit_lines_, empty) && std::ranges::all_of(credit_lines_, empty);
}

void Wires::on_clock_edge() {
  if (clk_i.read()) {
    cycle_ran_ = !rst_i.read();
    if (!cycle_ran_) reset();
  } else if (cycle_ran_) {
    advance();
  }
}

void Wires::advance() {
  ++now_;
  for (auto& [delay, line] : credit_lines_) {
    line.advance([](CreditReceiver& receiver, Port port, Vc vc) { receiver.receive_credit(port, vc); });
  }
  for (auto& [delay, line] : flit_lines_) {
    line.advance([](FlitReceiver& receiver, Port port, Flit flit) { receiver.receive_flit(port, flit); });
  }
}

void Wires::reset() {
  now_ = 0;
  for (auto& [delay, line] : flit_lines_) line.clear();
  for (auto& [delay, line] : credit_lines_) line.clear();
}

}  // namespace flitwave
