// The contract of a switch. The fabric, the statistics, the deadlock check and `explain` see only this.
//
// A kind of switch is a core and a shell. The core is a plain class whose `step` is one clock cycle, and it
// can be tested without the kernel. The shell derives from Switch: it owns the process that calls `step`,
// gates its own clock while it holds no flit, and joins the core to the links.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include <systemc>

#include "flitwave/hw/core/counters.hpp"
#include "flitwave/hw/core/switch_site.hpp"
#include "flitwave/hw/link/link.hpp"
#include "flitwave/hw/switch/probe.hpp"
#include "flitwave/hw/switch/queue_state.hpp"
#include "flitwave/hw/switch/switch_observer.hpp"

namespace flitwave {

class Switch : public sc_core::sc_module {
 public:
  sc_core::sc_in<bool> rst_i{"rst_i"};  // synchronous, active high; a sleeping switch needs `wake` to see it
  sc_core::sc_in<bool> clk_i{"clk_i"};
  sc_core::sc_port<SwitchLinks> links{"links"};

  /// Lets the next rising edge through.
  virtual void wake() = 0;

  /// Does what a rising edge in reset does.
  virtual void reset() = 0;

  virtual void add_observer(SwitchObserver& observer) = 0;
  virtual void remove_observer(SwitchObserver& observer) = 0;

  virtual SwitchCounters counters() const = 0;
  virtual void clear_counters() = 0;

  /// The flits that have left the switch since reset.
  virtual std::uint64_t flit_hops() const = 0;

  /// Appends the queues that hold a flit.
  virtual void list_queues(std::vector<QueueState>& queues) const = 0;

  /// Call it while the switch is empty, and destroy the probe before the switch.
  virtual std::unique_ptr<Probe> make_probe() = 0;

 protected:
  explicit Switch(const sc_core::sc_module_name& name) : sc_module(name) {}
};

/// What a shell may use to prefetch for the switches that the kernel runs after it. No result depends on it.
struct RunOrder {
  bool most_are_awake = false;  // only then is the next switch in order likely to run
  bool outgrows_cache = false;  // only then does it pay to load all that a flit will touch

  /// The last three switches to be reset, latest first. Reset runs every switch, and so reveals the order.
  std::array<Switch*, 3> latest_reset{};
};

/// Builds one kind of switch.
using MakeSwitch = std::unique_ptr<Switch>(const char* name, const SwitchSite& site, const Wires& wires,
                                           RunOrder& order);

}  // namespace flitwave
