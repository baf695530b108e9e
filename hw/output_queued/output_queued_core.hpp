// The core of a switch with output queues: an input-queued core that takes `speedup` steps in each cycle, and
// feeds a queue for each output VC in place of the links.
//
//   flits -> input-queued core, S times a cycle -> output queues -> flits
//
// To the inner core the output queues are the buffers downstream, so it holds credits for them. A flit can
// leave its queue in the cycle of its last step in the crossbar, and is on the wire in the next.
//
// Queueing::output is the limit. Its speed-up is the radix, and it allocates as a flit arrives and spends all
// of the pipeline afterwards, so that a flit from every input can reach one output in one cycle.
#pragma once

#include "flitwave/hw/blocks/output_queues.hpp"
#include "flitwave/hw/input_queued/input_queued_core.hpp"
#include "flitwave/hw/switch/waits.hpp"

namespace flitwave {

template <Width kWidth>
class OutputQueuedCore {
 public:
  explicit OutputQueuedCore(const SwitchSite& site)
      : params_(site.config.router),
        inner_params_(inner_params(params_)),
        clock_(site.config.core_clock),
        packets_(site.packets),
        outputs_(site.output_depths, site.output_rates, params_, site.packets),
        inner_(site, inner_params_, queue_depths(site), &outputs_.credits()),
        inlets_(site.ports()),
        observers_(site.id) {}

  /// One clock cycle. Returns whether any flit is left, and throws CheckError.
  bool step(Cycle now) {
    const CoreStep end = clock_.first_step(now + 1);
    for (step_ = clock_.first_step(now); inputs_busy_ && step_ < end; ++step_) {
      inputs_busy_ = inner_.step(step_);
      const bool crossed = queue_crossed_flits(now);
      if (!crossed && params_.queueing == Queueing::output) break;  // it has no stage that a step would end
    }
    send_flits(end, now);
    return inputs_busy_ || !outputs_.empty();
  }

  unsigned credits_per_cycle() const {
    return params_.crossbar_inputs_per_port() * (clock_.first_step(1) + 1);
  }

  void connect(Port port, CreditPort upstream, std::span<const FlitPort> downstream) {
    inner_.connect(port, nullptr, upstream, std::vector(params_.vcs, FlitPort(crossbar_, &inlets_[port])));
    outputs_.credits().connect(port, downstream);
  }

  /// Takes a flit that can be used in cycle `now`.
  void receive_flit(Port port, Flit flit, Cycle now) {
    require(flit.packet < packets_.slots(), Check::flit_once, port);
    require(flit.vc < params_.vcs &&
                inner_.receive_flit(inner_.inlet(port, flit.vc), flit, clock_.first_step(now)),
            Check::buffer_overflow, port);
    inputs_busy_ = true;
  }

  std::span<OutputVc> output_vcs(Port port) { return outputs_.credits().output_vcs(port); }

  void receive_credit(Port port, Vc vc) {
    require(outputs_.credits().receive(port, vc), Check::credit_overflow, port);
    notify(&SwitchObserver::credit_arrived, port, vc);
  }

  [[gnu::noinline]] void reset() {
    outputs_.reset();
    crossbar_.clear();
    inputs_busy_ = false;
    step_ = 0;
    stalls_ = {};
    inner_.reset();
  }

  void add_observer(SwitchObserver& observer) {
    inner_.add_observer(observer);
    observers_.add(observer);
    outputs_.credits().report_every_credit(true);
  }

  void remove_observer(SwitchObserver& observer) {
    inner_.remove_observer(observer);
    observers_.remove(observer);
    outputs_.credits().report_every_credit(observers_.any());
  }

  /// The inner core counts in steps, so its counts are scaled to cycles.
  SwitchCounters counters(Cycle now) const {
    SwitchCounters counters = inner_.counters(clock_.first_step(now));
    const auto to_cycles = [&](auto& steps) {
      steps = std::llround(static_cast<double>(steps) / clock_.speedup());
    };
    for (BufferUse& input : counters.inputs) to_cycles(input.flit_cycles);
    Stalls& stalls = counters.stalls;
    for (std::uint64_t* const steps : {&stalls.no_vc, &stalls.no_credit, &stalls.lost_switch})
      to_cycles(*steps);
    stalls.no_credit += stalls_.no_credit;
    stalls.link_busy = stalls_.link_busy;
    for (Port port = 0; port < inlets_.size(); ++port) counters.outputs.push_back(outputs_.use(port, now));
    return counters;
  }

  void clear_counters(Cycle now) {
    inner_.clear_counters(clock_.first_step(now));
    outputs_.clear_counters(now);
    stalls_ = {};
  }

  std::uint64_t flits_sent(Port port) const { return outputs_.credits().flits_sent(port); }

  void list_queues(Cycle now, std::vector<QueueState>& queues) const {
    const std::size_t first = queues.size();
    inner_.inspector().list_queues(step_in(now), queues);
    for (QueueState& queue : std::span(queues).subspan(first)) {
      queue.ready_at = clock_.cycle_of(queue.ready_at);
      for (Dependency& each : queue.waits_for) {
        if (each.kind == Dependency::Kind::downstream) each.kind = Dependency::Kind::output_queue;
      }
    }
    for (Port port = 0; port < inlets_.size(); ++port)
      for_each_bit(outputs_.occupied(port),
                   [&](unsigned vc) { queues.push_back(output_queue(port, vc, now)); });
  }

  /// The step that is under way, or else the cycle's first.
  CoreStep step_in(Cycle now) const { return std::max(step_, clock_.first_step(now)); }

  /// Between cycles, a queue that is able to send reads as `link_busy`.
  Activity output_activity(Port port, Vc vc, Cycle now) const {
    if (outputs_.queue(port, vc).empty()) return Activity::idle;
    if (outputs_.queue(port, vc).front().crossed > clock_.first_step(now + 1)) return Activity::crossbar;
    const auto is_this = [&](const OutputQueues::Pick& pick) { return pick.port == port && pick.vc == vc; };
    if (std::ranges::any_of(observed_picks_, is_this)) return Activity::moving;
    return outputs_.has_credit(port, vc) ? Activity::link_busy : Activity::no_credit;
  }

  QueueInspector inspector() const { return inner_.inspector(); }
  const OutputQueues& outputs() const { return outputs_; }

 private:
  /// The shared pool and the wait for a tail's credit concern the links alone.
  static RouterParams inner_params(RouterParams params) {
    params.shared_flits = 0;
    params.wait_for_tail_credit = false;
    if (params.queueing == Queueing::output) params.pipeline.route = params.pipeline.vc_alloc = 0;
    return params;
  }

  static std::vector<FlitCount> queue_depths(const SwitchSite& site) {
    std::vector<FlitCount> depths = site.output_depths;
    for (FlitCount& depth : depths) depth = depth == 0 ? 0 : site.config.router.output_buffer_depth();
    return depths;
  }

  /// Returns whether the latest step moved any flit.
  bool queue_crossed_flits(Cycle now) {
    if (crossbar_.empty()) return false;
    const CoreStep crossed = step_ + params_.crossing_delay();
    ++crossbar_time_;
    crossbar_.advance([&](std::span<const FlitArrival> arrivals) {
      for (const auto& [inlet, flit] : arrivals) {
        const auto port = static_cast<Port>(inlet - inlets_.data());
        outputs_.push(port, {flit, crossed}, now);
        if (observers_.any())
          notify(&SwitchObserver::queued_at_output, port, flit, clock_.cycle_of(crossed - 1));
      }
    });
    return true;
  }

  void send_flits(CoreStep end, Cycle now) {
    const std::span<const OutputQueues::Pick> picks = outputs_.pick(end, now, stalls_);
    observed_picks_ = picks;
    notify(&SwitchObserver::links_granted);
    observed_picks_ = {};
    for (const OutputQueues::Pick& pick : picks) {
      const Flit flit = outputs_.send(pick, now);
      require(inner_.receive_credit(pick.port, pick.vc), Check::credit_overflow, pick.port);
      if (CongestionMeter* const meter = inner_.meter())
        meter->flit_sent(pick.port, pick.vc, now, [this](Cycle cycle) { return clock_.first_step(cycle); });
      notify(&SwitchObserver::left_output_queue, pick.port, flit);
    }
  }

  QueueState output_queue(Port port, Vc vc, Cycle now) const {
    const Fifo<OutputQueues::Entry>& flits = outputs_.queue(port, vc);
    QueueState queue{.port = port,
                     .vc = vc,
                     .flits = static_cast<FlitCount>(flits.size()),
                     .front = flits.front().flit,
                     .activity = output_activity(port, vc, now),
                     .ready_at = clock_.cycle_of(flits.front().crossed - 1),
                     .output = port,
                     .output_vc = vc,
                     .at_output = true};
    if (queue.front.head()) {
      wait_for_output_vc(
          outputs_.credits(), bit(vc), outputs_.room_needed(queue.front), [](Vc) { return std::nullopt; },
          queue);
    } else {
      wait_for_credit(outputs_.credits(), queue);
    }
    return queue;
  }

  void notify(auto event, const auto&... arguments) const {
    if (observers_.any()) observers_.notify(event, arguments...);
  }

  const RouterParams& params_;
  const RouterParams inner_params_;
  CoreClock clock_;
  const PacketPool& packets_;
  OutputQueues outputs_;
  InputQueuedCore<kWidth> inner_;
  bool inputs_busy_ = false;
  CoreStep step_ = 0;
  Stalls stalls_;  // of the output queues

  // The inner core sends into this line, which is emptied after each step. An inlet stands for an output.
  Cycle crossbar_time_ = 0;
  FlitLine crossbar_{crossbar_time_, 1};
  std::vector<FlitInlet> inlets_;

  Observers observers_;
  std::span<const OutputQueues::Pick> observed_picks_;  // set only during SwitchObserver::links_granted
};

}  // namespace flitwave
