// Measures each output's congestion for the routing unit: the flits here that are routed to it, wherever they
// queue, plus the flits held downstream.
//
// A credit cannot be back until a credit loop after its flit left, however idle the far end is. Counting
// those would make every long link look congested, so CongestionSignal::queued leaves them out.
//
// A packet passes the flits of lower priority, so it does not count them. A flit that waits for a slow link
// counts for the cycles that it will take.
#pragma once

#include <span>
#include <vector>

#include "flitwave/hw/blocks/input_vcs.hpp"
#include "flitwave/hw/link/credit_counters.hpp"
#include "flitwave/models/core/fifo.hpp"

namespace flitwave {

class CongestionMeter {
 public:
  /// `links` holds the credits of the links that leave the switch. `rates` may be empty if none is slow.
  CongestionMeter(const CreditCounters& links, std::span<const Delay> credit_loops,
                  std::span<const double> rates, const RouterParams& params, CongestionSignal signal)
      : links_(links),
        params_(params),
        outputs_(credit_loops.size() * params.owner_count()),
        routed_packet_(credit_loops.size() * params.vcs),
        rates_(rates.begin(), rates.end()),
        has_classes_(!params.vc_owners().empty()),
        signal_(signal) {
    for (std::size_t at = 0; at < outputs_.size(); ++at)
      outputs_[at].credit_loop = credit_loops[at % credit_loops.size()];
  }

  /// What a packet on this VC would find at an output.
  FlitCount flits(Port port, Vc vc, Cycle now) {
    const FlitCount flits = signal_ == CongestionSignal::downstream ? links_.unreturned(port)
                            : has_classes_
                                ? flits_of_rivals(port, params_.class_of(vc), now)
                                : waiting_less_in_loop(outputs_[port], now) + links_.unreturned(port);
    return rates_.empty() ? flits : static_cast<FlitCount>(cycles_to_take(flits, rates_[port]));
  }

  /// A running mean of `flits`. Each reading counts for the cycles since the one before, so no clock need
  /// visit an idle output. `cycle` is `now` in cycles of the links.
  double lasting(Port port, Vc vc, Cycle now, Cycle cycle) {
    constexpr std::uint32_t kMemory = 1024;  // cycles
    Output& output = output_for(port, vc);
    const std::uint32_t elapsed = static_cast<std::uint32_t>(cycle) - output.read_at;
    if (elapsed == 0) return output.mean;
    output.read_at += elapsed;
    const float share = static_cast<float>(std::min(elapsed, kMemory)) / kMemory;
    return output.mean += (static_cast<float>(flits(port, vc, now)) - output.mean) * share;
  }

  /// The packet at the front of this FIFO is to leave by another output. Call it before the route changes.
  void packet_rerouted(const InputVc& vc, Port output, FlitCount packet_flits) {
    const FlitCount here = std::min(vc.count(), packet_flits);
    output_for(vc.output(), vc.vc()).waiting -= here;
    flits_routed(output, vc.vc(), here);
  }

  void flits_routed(Port port, Vc vc, FlitCount flits) { output_for(port, vc).waiting += flits; }

  /// These two count the flits in an input FIFO, as their output becomes known.
  void packet_routed(const InputVc& vc, PacketSlot packet, FlitCount packet_flits) {
    routed_packet_[vc.index()] = packet;
    flits_routed(vc.output(), vc.vc(), std::min(vc.count(), packet_flits));
  }

  void flit_arrived(const InputVc& vc, const Flit& flit) {
    const bool follows_head = routed_packet_[vc.index()] == flit.packet;
    const bool is_body = !flit.head();
    const bool is_routed = vc.state() != VcState::idle;
    flits_routed(vc.output(), vc.vc(), follows_head & is_body & is_routed);  // && would mispredict
  }

  /// The flit enters the link. `time_of` turns a cycle into the time that `flits` is given.
  template <class TimeOf = std::identity>
  void flit_sent(Port port, Vc vc, Cycle now, TimeOf time_of = {}) {
    Output& output = output_for(port, vc);
    --output.waiting;
    if (signal_ != CongestionSignal::queued) return;
    if (output.credits_due.full()) forget_old_sends(output, time_of(now));
    output.credits_due.push(time_of(now + output.credit_loop));
  }

  void reset() {
    for (Output& output : outputs_) {
      output.waiting = output.read_at = 0;
      output.mean = 0;
      output.credits_due.clear();
    }
  }

 private:
  /// One traffic class's share of an output.
  struct alignas(kCacheLine) Output {
    FlitCount waiting = 0;  // flits here that are routed to it
    Delay credit_loop = 0;
    float mean = 0;
    std::uint32_t read_at = 0;  // the low bits of the cycle in which `mean` was brought up to date
    Fifo<Cycle> credits_due;    // the soonest return of each credit that cannot be back yet
  };

  Output& output_for(Port port, Vc vc) {
    return outputs_[has_classes_ ? std::size_t{params_.class_of(vc)} * links_.ports() + port : port];
  }

  static void forget_old_sends(Output& output, Cycle now) {
    Fifo<Cycle>& due = output.credits_due;
    while (!due.empty() && due.front() <= now) due.pop();
  }

  /// This may wrap around, until the unreturned credits are added.
  static FlitCount waiting_less_in_loop(Output& output, Cycle now) {
    forget_old_sends(output, now);
    return output.waiting - static_cast<FlitCount>(output.credits_due.size());
  }

  [[gnu::noinline]] FlitCount flits_of_rivals(Port port, TrafficClassId own, Cycle now) {
    const auto is_rival = [&](std::size_t id) {
      return params_.classes[id].priority >= params_.classes[own].priority;
    };
    FlitCount flits = 0;
    for (std::size_t id = 0; id < params_.classes.size(); ++id)
      flits += is_rival(id) ? waiting_less_in_loop(outputs_[id * links_.ports() + port], now) : 0;
    for (Vc vc = 0; vc < params_.vcs; ++vc)
      flits += is_rival(params_.class_of(vc)) ? links_.unreturned(port, vc) : 0;
    return flits;
  }

  const CreditCounters& links_;
  const RouterParams& params_;
  std::vector<Output> outputs_;            // by class, then by port
  std::vector<PacketSlot> routed_packet_;  // per input VC
  std::vector<double> rates_;
  bool has_classes_;
  CongestionSignal signal_;
};

}  // namespace flitwave
