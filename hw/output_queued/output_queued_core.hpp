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
//
// With RouterParams::output_fifo_flits the inner core holds the credits of the links instead. Every queued
// flit can then leave, so an output's queues act as one FIFO. The credits that the core returns queue too.
#pragma once

#include "flitwave/hw/blocks/credit_queues.hpp"
#include "flitwave/hw/blocks/output_queues.hpp"
#include "flitwave/hw/input_queued/input_queued_core.hpp"
#include "flitwave/hw/switch/waits.hpp"

namespace flitwave {

template <Width kWidth>
class OutputQueuedCore {
 public:
  static constexpr bool kIsNarrow = kWidth == Width::one_word;
  static constexpr std::size_t kHotLines = 10;

  explicit OutputQueuedCore(const SwitchSite& site)
      : params_(site.config.router),
        clock_(site.config.core_clock),
        crossing_delay_(params_.crossing_delay()),
        is_fifo_(params_.output_fifo_flits.has_value()),
        workspace_(site.workspace),
        outputs_(site.output_depths, site.output_rates, params_, site.packets, site.workspace.output_flits),
        inner_(site, queue_depths(site), ToQueues{this}, outputs_.credits()),
        observers_(site.id),
        returning_(is_fifo_ ? site.ports() : 0) {
    observers_changed();
  }

  /// One clock cycle. Returns whether any flit is left, and throws CheckError.
  bool step(Cycle now) {
    const CoreStep end = clock_.first_step(now + 1);
    now_ = now;
    for (step_ = clock_.first_step(now); inputs_busy_ && step_ < end; ++step_) {
      const std::uint32_t queued = outputs_.flits();
      inputs_busy_ = inner_.step(step_);
      // Queueing::output has no stage that a further step would end.
      if (outputs_.flits() == queued && params_.queueing == Queueing::output) break;
    }
    send_flits(end);
    if (is_fifo_) returning_.send();
    return inputs_busy_ || outputs_.flits() > 0 || (is_fifo_ && !returning_.empty());
  }

  void connect(Port port, FlitReceiver* owner, CreditPort upstream, const FlitPort& downstream) {
    inner_.connect(port, owner, upstream, {});
    outputs_.credits().connect(port, downstream);
  }

  InputPort& inlet(Port port) { return inner_.inlet(port); }
  std::span<CreditCounter> output_vcs(Port port) { return outputs_.credits().output_vcs(port); }

  /// Takes a flit that can be used from this step on. False if no buffer has room for it.
  [[nodiscard]] bool receive_flit(InputPort& port, const Flit& flit, CoreStep first) {
    inputs_busy_ = true;
    return inner_.receive_flit(port, flit, first);
  }

  /// False if that VC has no credit outstanding.
  [[nodiscard]] bool receive_credit(Port port, Vc vc) {
    if (!outputs_.credits().receive(port, vc)) return false;
    notify(&SwitchObserver::credit_arrived, port, vc);
    return !is_fifo_ || inner_.receive_credit(port, vc);
  }

  [[gnu::noinline]] void reset() {
    outputs_.reset();
    returning_.reset();
    inputs_busy_ = false;
    step_ = 0;
    stalls_ = {};
    inner_.reset();
  }

  void add_observer(SwitchObserver& observer) {
    inner_.add_observer(observer);
    observers_.add(observer);
    observers_changed();
  }

  void remove_observer(SwitchObserver& observer) {
    inner_.remove_observer(observer);
    observers_.remove(observer);
    observers_changed();
  }

  /// The inner core counts in steps, so its counts are scaled to cycles.
  SwitchCounters counters(Cycle now) const {
    SwitchCounters counters = inner_.counters(clock_.first_step(now));
    const auto to_cycles = [&](auto& steps) {
      steps = std::llround(static_cast<double>(steps) / clock_.speedup());
    };
    for (BufferUse& input : counters.inputs) to_cycles(input.flit_cycles);
    Stalls& stalls = counters.stalls;
    for (std::uint64_t* const steps :
         {&stalls.no_vc, &stalls.no_credit, &stalls.lost_switch, &stalls.link_busy})
      to_cycles(*steps);
    stalls.no_credit += stalls_.no_credit;
    stalls.link_busy += stalls_.link_busy;
    for (Port port = 0; port < outputs_.credits().ports(); ++port)
      counters.outputs.push_back(outputs_.use(port, now));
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
    inner_.list_queues(step_in(now), queues);
    for (QueueState& queue : std::span(queues).subspan(first)) {
      queue.ready_at = clock_.cycle_of(queue.ready_at);
      for (Dependency& each : queue.waits_for) {
        if (each.kind == Dependency::Kind::downstream && !is_fifo_)
          each.kind = Dependency::Kind::output_queue;
      }
    }
    for (Port port = 0; port < outputs_.credits().ports(); ++port)
      for_each_bit(outputs_.occupied(port),
                   [&](unsigned vc) { queues.push_back(output_queue(port, vc, now)); });
  }

  /// The step that is under way, or else the cycle's first.
  CoreStep step_in(Cycle now) const { return std::max(step_, clock_.first_step(now)); }

  /// Between cycles, a queue that is able to send reads as `link_busy`.
  Activity output_activity(Port port, Vc vc, Cycle now) const {
    if (outputs_.flits(port, vc) == 0) return Activity::idle;
    if (outputs_.front(port, vc).crossed > clock_.first_step(now + 1)) return Activity::crossbar;
    const auto is_this = [&](const Crossing& pick) { return pick.output == port && pick.vc == vc; };
    if (std::ranges::any_of(observed_picks_, is_this)) return Activity::moving;
    return outputs_.has_credit(port, vc) ? Activity::link_busy : Activity::no_credit;
  }

  const auto& fifo_core() const { return inner_; }
  const CreditCounters& link_credits() const { return outputs_.credits(); }
  const OutputQueues& outputs() const { return outputs_; }

 private:
  /// Leads the crossbar's outputs into the queues.
  struct ToQueues {
    struct Outlet {
      OutputQueuedCore& core;
      Port port;

      void send(Flit flit, Vc vc) const {
        flit.vc = vc;
        core.queue_flit(port, flit);
      }
    };

    Outlet towards(Port output, const CreditCounters& /*credits*/) const { return {*core, output}; }

    bool queues_credit(const InputPort& port, Vc vc) const {
      if (core->is_fifo_) core->returning_.push(port, vc, core->step_);
      return core->is_fifo_;
    }

    OutputGate gate() const {
      const FlitCount most = core->params_.output_fifo_flits.value_or(kUnlimitedFifo);
      if (most == kUnlimitedFifo) return {};
      return [whole = core, most](Port port) {
        return whole->outputs_.flits_crossed(port, whole->step_) >= most;
      };
    }

    OutputQueuedCore* core;
  };

  static std::vector<FlitCount> queue_depths(const SwitchSite& site) {
    std::vector<FlitCount> depths = site.output_depths;
    if (site.config.router.output_fifo_flits) return depths;
    for (FlitCount& depth : depths) depth = depth == 0 ? 0 : site.config.router.output_buffer_depth();
    return depths;
  }

  void observers_changed() {
    is_observed_ = observers_.any();
    outputs_.credits().report_every_credit(is_observed_ || is_fifo_);
  }

  void queue_flit(Port port, Flit flit) {
    const CoreStep crossed = step_ + crossing_delay_;
    outputs_.push(port, flit, crossed, now_);
    if (is_observed_) notify(&SwitchObserver::queued_at_output, port, flit, clock_.cycle_of(crossed - 1));
  }

  void send_flits(CoreStep end) {
    const std::span<const Crossing> picks = outputs_.pick(end, now_, workspace_.crossings.data(), stalls_);
    if (is_observed_) [[unlikely]] {
      observed_picks_ = picks;
      notify(&SwitchObserver::links_granted);
      observed_picks_ = {};
    }
    for (const Crossing& pick : picks) {
      const Flit flit = outputs_.send(pick.output, pick.vc, now_);
      require(is_fifo_ || inner_.receive_credit(pick.output, pick.vc), Check::credit_overflow, pick.output);
      if (CongestionMeter* const meter = inner_.meter())
        meter->flit_sent(pick.output, pick.vc, now_,
                         [this](Cycle cycle) { return clock_.first_step(cycle); });
      notify(&SwitchObserver::left_output_queue, pick.output, flit);
    }
  }

  QueueState output_queue(Port port, Vc vc, Cycle now) const {
    QueueState queue{.port = port,
                     .vc = vc,
                     .flits = outputs_.flits(port, vc),
                     .front = outputs_.front(port, vc).flit,
                     .activity = output_activity(port, vc, now),
                     .ready_at = clock_.cycle_of(outputs_.front(port, vc).crossed - 1),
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
    if (is_observed_) observers_.notify(event, arguments...);
  }

  bool inputs_busy_ = false;
  bool is_observed_ = false;
  const RouterParams& params_;
  CoreClock clock_;
  Delay crossing_delay_;
  bool is_fifo_;
  Cycle now_ = 0;
  CoreStep step_ = 0;
  Workspace& workspace_;
  Stalls stalls_;  // of the output queues
  OutputQueues outputs_;
  InputQueuedCore<kWidth, ToQueues> inner_;
  Observers observers_;
  std::span<const Crossing> observed_picks_;  // set only during SwitchObserver::links_granted
  CreditQueues returning_;                    // used only with output FIFOs
};

}  // namespace flitwave
