// A fabric with its terminals, an ordinary clock and a reset, driven by a script of messages.
#pragma once

#include <deque>
#include <functional>
#include <tuple>
#include <vector>

#include <systemc>

#include "flitwave/hw/terminal/terminals.hpp"

namespace flitwave {

class FabricRig final : private TerminalClient {
 public:
  using Delivery = std::tuple<PacketId, Cycle>;

  /// Returns out of reset, just before the rising edge of cycle 0. `elaborate` may add modules.
  explicit FabricRig(const FabricParams& params, const std::function<void(Fabric&)>& elaborate = {})
      : fabric("fabric", params), terminals("terminals", fabric), script_(fabric.topology().terminals()) {
    fabric.clk_i(clock_);
    fabric.rst_i(reset_);
    terminals.clk_i(clock_);
    terminals.rst_i(reset_);
    terminals.set_client(*this);
    if (elaborate) elaborate(fabric);
    reset();
  }

  /// Collects them in `failed_checks`, in place of the kernel's error.
  void catch_failed_checks() {
    fabric.on_failed_check([this](const FailedCheck& failed) { failed_checks.push_back(failed); });
  }

  void send(TerminalId from, TerminalId to, FlitCount flits) {
    script_[from].push_back({next_id_++, fabric.now(), from, to, flits});
    terminals.wake(from);
  }

  void run(double cycles) { sc_core::sc_start(cycles * clock_.period()); }

  /// Holds reset for one period, and forgets the script and what it led to.
  void reset() {
    reset_.write(true);
    run(1);
    reset_.write(false);
    for (auto& messages : script_) messages.clear();
    next_id_ = 0;
    deliveries.clear();
    failed_checks.clear();
  }

  Fabric fabric;
  Terminals terminals;
  std::vector<Delivery> deliveries;
  std::vector<FailedCheck> failed_checks;

 private:
  void flit_delivered(const Packet& packet, bool tail, Cycle now) override {
    if (tail) deliveries.emplace_back(packet.message.id, now);
  }

  void begin_sending(Cycle /*now*/) override {}

  std::optional<Message> next_message(TerminalId terminal, VcSet /*set*/, Cycle /*now*/) override {
    if (script_[terminal].empty()) return std::nullopt;
    const Message message = script_[terminal].front();
    script_[terminal].pop_front();
    return message;
  }

  sc_core::sc_clock clock_{"clock", 2, sc_core::SC_NS};
  sc_core::sc_signal<bool> reset_{"reset"};
  std::vector<std::deque<Message>> script_;
  PacketId next_id_ = 0;
};

}  // namespace flitwave
