// An input-queued virtual-channel switch with credit-based flow control.
//
//   links_i -> input buffers -> route -> VC allocation -> switch allocation -> crossbar -> links_o
//
// By default a head that arrives in cycle t is routed in t, wins a VC in t+1 and the switch in t+2, crosses
// the crossbar in t+3, and is on the wire in t+4. Later flits need only the switch and the crossbar.
// A switch that holds no flit gates its own clock until one arrives.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include <systemc>

#include "flitwave/hw/link/clock_gate.hpp"
#include "flitwave/hw/link/link.hpp"
#include "flitwave/hw/router/congestion_meter.hpp"
#include "flitwave/hw/router/context.hpp"
#include "flitwave/hw/router/crossbar.hpp"
#include "flitwave/hw/router/routing_unit.hpp"
#include "flitwave/hw/router/switch_allocator.hpp"
#include "flitwave/hw/router/switch_observer.hpp"
#include "flitwave/hw/router/vc_allocator.hpp"

namespace flitwave {

/// One entry per port in each list. A depth is in flits per VC, and is 0 where a port is unconnected.
struct SwitchPorts {
  std::vector<FlitCount> input_depths;
  std::vector<FlitCount> output_depths;
  std::vector<Delay> credit_loops;  // of the outputs; empty if routing never asks for congestion
};

class Switch final : public sc_core::sc_module,
                     private FlitReceiver,
                     private CreditReceiver,
                     private Congestion {
 public:
  Switch(const sc_core::sc_module_name& name, RouterId id, const SwitchPorts& ports, FabricContext& context);

  /// Lets the next rising edge through.
  void wake() { gate_.open(); }

  /// Does what a rising edge in reset does.
  void reset();

  void add_observer(SwitchObserver& observer);
  void remove_observer(SwitchObserver& observer);

  RouterId id() const { return id_; }
  Port ports() const { return credits_.ports(); }
  Cycle now() const { return context_.wires.now(); }
  const FabricContext& context() const { return context_; }
  const InputBuffers& inputs() const { return inputs_; }
  const CreditCounters& credits() const { return credits_; }
  std::uint64_t flits_sent(Port output) const { return credits_.flits_sent(output); }  // since reset
  const Stalls& stalls() const { return stalls_; }

  /// The packet at the front of a VC that is not empty.
  const Packet& packet_at(const InputVc& vc) const { return context_.packets[vc.front_flit().packet]; }

  /// The input VC that holds an output VC. None if that is free, or only waits for its credits.
  std::optional<VcIndex> holder_of(Port output, Vc output_vc) const;

  /// Restarts the counts of stalls and of buffer use.
  void clear_counters();

 private:
  void cycle();
  template <Width kWidth>
  void run_stages();
  void learn_who_runs_next();
  void prefetch_next_switches() const;
  template <Width kWidth>
  void route_heads(Cycle now);
  template <Width kWidth>
  void route_head(InputVc& vc, Cycle now);
  template <Width kWidth>
  void forward_flits(std::span<const Crossing> grants, Cycle now);

  void report(Check check, Port port) const;

  template <class... Parameters, class... Arguments>
  void notify(void (SwitchObserver::*event)(const Switch&, Parameters...),
              const Arguments&... arguments) const {
    if (observed_) [[unlikely]] {
      tell_observers(event, arguments...);
    }
  }

  template <class Event, class... Arguments>
  [[gnu::noinline]] void tell_observers(Event event, Arguments... arguments) const {
    for (SwitchObserver* observer : observers_) (observer->*event)(*this, arguments...);
  }

  void end_of_elaboration() override;
  void start_of_simulation() override;
  void receive_flit(Port port, Flit flit) override;
  FlitInlet* inlet(Port port, Vc vc) override;
  DeliverFlits* deliverer() const override;
  template <Width kWidth>
  static void deliver(std::span<const FlitArrival> arrivals);
  void note_arrival(const InputVc& vc, const Flit& flit);
  std::span<OutputVc> output_vcs(Port port) override { return credits_.output_vcs(port); }
  void receive_credit(Port port, Vc vc) override;
  FlitCount flits(Port output) override;

  // In order of how often they are used, so that they share few cache lines; hence the ports come last.
  alignas(kCacheLine) ClockGate gate_;
  bool observed_ = false;
  bool watched_ = false;  // by an observer or the meter
  RouterId id_;
  InputBuffers inputs_;
  FabricContext& context_;
  const bool* reset_ = nullptr;                         // the value of rst_i
  std::array<Switch*, 3> runs_next_{this, this, this};  // if they are awake
  CreditCounters credits_;
  Stalls stalls_;
  SwitchAllocator switch_allocator_;
  VcAllocator vc_allocator_;
  RoutingUnit routing_unit_;
  std::unique_ptr<CongestionMeter> meter_;
  std::vector<SwitchObserver*> observers_;

 public:
  sc_core::sc_in<bool> rst_i{"rst_i"};  // synchronous, active high; a sleeping switch needs `wake` to see it
  sc_core::sc_in<bool> clk_i{"clk_i"};
  sc_core::sc_port<LinkReceiveIf, 0> links_i{"links_i"};  // bound once per port, in order
  sc_core::sc_port<LinkSendIf, 0> links_o{"links_o"};
};

}  // namespace flitwave
