#include "flitwave/hw/link/wires.hpp"

#include <algorithm>

#include "flitwave/hw/link/process.hpp"
#include "flitwave/models/core/fixed_array.hpp"

namespace flitwave {

namespace {

void deliver_credits(std::span<const CreditArrival> arrivals) {
  for (const CreditArrival& arrival : arrivals) {
    prefetch_lines((&arrival)[kPrefetchDistance].vc);
    if (!arrival.vc->try_count_credit()) [[unlikely]] {
      const CreditTarget& target = *arrival.target;
      target.receiver->receive_credit(target.port, static_cast<Vc>(arrival.vc - target.vcs));
    }
  }
}

}  // namespace

Wires::Wires(const sc_core::sc_module_name& name) : sc_module(name) {
  FLITWAVE_HAS_PROCESS(Wires);
  SC_METHOD(on_clock_edge);
  sensitive << clk_i;
  dont_initialize();
}

FlitLine& Wires::flit_line(Delay delay, DeliverFlits* deliver) {
  const auto place = static_cast<std::size_t>(std::ranges::find(deliverers_, deliver) - deliverers_.begin());
  if (place == deliverers_.size()) deliverers_.push_back(deliver);
  return flit_lines_.try_emplace({delay, place}, now_, delay).first->second;
}

bool Wires::empty() const {
  const auto is_empty = [](const auto& entry) { return entry.second.empty(); };
  return std::ranges::all_of(flit_lines_, is_empty) && std::ranges::all_of(credit_lines_, is_empty);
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
  for (auto& [delay, line] : credit_lines_) line.advance(deliver_credits);
  for (auto& [key, line] : flit_lines_) line.advance(deliverers_[key.second]);
}

void Wires::reset() {
  now_ = 0;
  for (auto& [key, line] : flit_lines_) line.clear();
  for (auto& [delay, line] : credit_lines_) line.clear();
}

}  // namespace flitwave
