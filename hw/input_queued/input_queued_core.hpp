// The core of an input-queued virtual-channel switch with credit-based flow control.
//
//   flits -> input buffers -> route -> VC allocation -> switch allocation -> crossbar -> flits
//
// By default a head that arrives in cycle t is routed in t, wins a VC in t+1 and the switch in t+2, crosses
// the crossbar in t+3, and is on the wire in t+4. Later flits need only the switch and the crossbar.
//
// The routing unit and the allocators only decide. The core applies their decisions to the input buffers and
// the credit counters, which hold the state.
#pragma once

#include <memory>

#include "flitwave/hw/blocks/crossbar.hpp"
#include "flitwave/hw/blocks/input_buffers.hpp"
#include "flitwave/hw/blocks/routing_unit.hpp"
#include "flitwave/hw/blocks/switch_allocator.hpp"
#include "flitwave/hw/blocks/vc_allocator.hpp"
#include "flitwave/hw/core/switch_site.hpp"
#include "flitwave/hw/input_queued/queue_inspector.hpp"
#include "flitwave/hw/switch/switch_observer.hpp"

namespace flitwave {

/// Where the crossbar's outputs lead: here, straight to the links.
struct ToLinks {
  static FlitPort& towards(Port output, CreditCounters& credits) { return credits.downstream(output); }
  static OutputGate gate() { return {}; }
  static bool queues_credit(const InputPort& /*port*/, Vc /*vc*/) { return false; }
};

template <Width kWidth, class Outlets = ToLinks>
class InputQueuedCore {
 public:
  static constexpr bool kIsNarrow = kWidth == Width::one_word;
  static constexpr std::size_t kHotLines = 6;  // of its shell, up to the last member that a cycle often uses

  explicit InputQueuedCore(const SwitchSite& site)
      : InputQueuedCore(site, site.output_depths, {}, credits_) {}

  /// A core that feeds queues of these depths. `links` holds the credits of the links behind them.
  InputQueuedCore(const SwitchSite& site, std::span<const FlitCount> output_depths, Outlets outlets,
                  const CreditCounters& links)
      : outlets_(outlets),
        inputs_(site.input_depths, site.config.router.vcs, site.config.router.shared_flits,
                site.workspace.input_flits),
        params_(site.config.core),
        packets_(site.packets),
        credits_(output_depths, params_),
        switch_allocator_(site.ports(), params_, packets_, site.workspace,
                          kDrivesLinks ? site.output_rates : std::span<const double>(), outlets.gate()),
        vc_allocator_(site.ports(), params_, packets_, site.workspace, site.config.adaptive_classes),
        routing_unit_(site.id, site.config, site.workspace.selector, make_meter(site, links, params_)),
        workspace_(site.workspace),
        observers_(site.id) {
    observers_changed();
  }

  /// One clock cycle. Returns whether any flit is left, and throws CheckError.
  bool step(Cycle now) {
    route_heads(now);
    allocate_vcs(now);
    const std::span<const Crossing> grants = allocate_switch(now);
    traverse_crossbar(grants, now);
    return inputs_.end_cycle();
  }

  /// Joins one port to its links. `owner` is the shell, which a flit's arrival at this port must wake.
  void connect(Port port, FlitReceiver* owner, CreditPort upstream, const FlitPort& downstream) {
    inputs_.connect(port, owner, upstream);
    credits_.connect(port, downstream);
  }

  InputPort& inlet(Port port) { return inputs_.port(port); }
  std::span<CreditCounter> output_vcs(Port port) { return credits_.output_vcs(port); }

  /// Takes a flit that can be used in cycle `now`. False if no buffer has room for it.
  [[nodiscard]] bool receive_flit(InputPort& port, const Flit& flit, Cycle now) {
    if (!inputs_.push(port, flit, now)) return false;
    if (!has_observer_or_meter_) return true;
    if (meter() != nullptr) meter()->flit_arrived(port.vcs[flit.vc], flit);
    notify(&SwitchObserver::flit_arrived, port.number(), flit);
    return true;
  }

  /// False if that VC has no credit outstanding.
  [[nodiscard]] bool receive_credit(Port port, Vc vc) {
    if (!credits_.receive(port, vc)) return false;
    if (kDrivesLinks) notify(&SwitchObserver::credit_arrived, port, vc);
    return true;
  }

  [[gnu::noinline]] void reset() {
    inputs_.reset();
    routing_unit_.reset();
    vc_allocator_.reset();
    switch_allocator_.reset();
    credits_.reset();
    stalls_ = {};
    notify(&SwitchObserver::was_reset);
  }

  void add_observer(SwitchObserver& observer) {
    observers_.add(observer);
    observers_changed();
  }

  void remove_observer(SwitchObserver& observer) {
    observers_.remove(observer);
    observers_changed();
  }

  void clear_counters(Cycle now) {
    stalls_ = {};
    inputs_.clear_counters(now);
    credits_.clear_flit_counts();
  }

  std::uint64_t flits_sent(Port port) const { return credits_.flits_sent(port); }
  void list_queues(Cycle now, std::vector<QueueState>& queues) const { inspector().list_queues(now, queues); }

  const InputQueuedCore& fifo_core() const { return *this; }
  const CreditCounters& link_credits() const { return credits_; }
  const InputBuffers<kWidth>& inputs() const { return inputs_; }
  const CreditCounters& credits() const { return credits_; }
  const SwitchAllocator& switch_allocator() const { return switch_allocator_; }
  CongestionMeter* meter() const { return routing_unit_.meter(); }

  SwitchCounters counters(Cycle now) const {
    SwitchCounters counters{.stalls = stalls_};
    for (Port port = 0; port < inputs_.ports(); ++port) counters.inputs.push_back(inputs_.use(port, now));
    return counters;
  }

  QueueInspector inspector() const {
    return {inputs_,
            credits_,
            switch_allocator_,
            params_,
            packets_,
            observed_grants_,
            routing_unit_.adaptive_classes()};
  }

 private:
  static constexpr bool kDrivesLinks = std::is_same_v<Outlets, ToLinks>;

  void route_heads(Cycle now) {
    inputs_.for_each_waiting(VcState::idle, [&](std::size_t index) { route_head(inputs_[index], now); });
  }

  void route_head(InputVc& vc, Cycle now) {
    const Flit& head = inputs_.front(vc);
    require(head.head() && packets_.holds(head.packet), Check::packet_framing, vc.input());
    Packet& packet = packets_[head.packet];
    if (params_.switching == Switching::store_and_forward && vc.count() < packet.message.flits) return;

    const RouteResult route = routing_unit_.route(packet, vc.input(), vc.vc(), credits_, now);
    require(credits_.connected(route.output), Check::route_exists, vc.input());
    inputs_.set_route(vc, route.output, route.allowed_vcs, now, params_.pipeline.route);

    if (!has_observer_or_meter_) return;
    if (meter() != nullptr) meter()->packet_routed(vc, head.packet, packet.message.flits);
    notify(&SwitchObserver::routed, vc.crossing(), head.packet, workspace_.selector.candidates());
  }

  void allocate_vcs(Cycle now) {
    if (!inputs_.any_waiting(VcState::routed)) return;
    const std::span<const VcGrant> grants = vc_allocator_.allocate(inputs_, credits_, now, stalls_);
    if (vc_grants_have_options_) [[unlikely]] {
      return apply_vc_grants_with_options(grants, now);
    }
    for (const VcGrant grant : grants) give_output_vc(inputs_[grant.input], grant.output_vc, now);
  }

  void give_output_vc(InputVc& vc, Vc output_vc, Cycle now) {
    inputs_.set_output_vc(vc, output_vc, credits_.acquire(vc.output(), output_vc), now,
                          vc_allocator_.stage_cycles());
  }

  /// Applies VC grants when whole packets reserve room, heads may escape, or an observer is attached. Two
  /// grants of one cycle may count on the same shared pool, and the later one is then withdrawn.
  [[gnu::noinline]] void apply_vc_grants_with_options(std::span<const VcGrant> grants, Cycle now) {
    report_bids(&SwitchObserver::vcs_requested);
    for (const VcGrant grant : grants) {
      InputVc& vc = inputs_[grant.input];
      const FlitCount flits = packets_[inputs_.front(vc).packet].message.flits;
      if (params_.moves_whole_packets() && !credits_.reserve(vc.output(), grant.output_vc, flits)) {
        ++stalls_.no_vc;
        continue;
      }
      give_output_vc(vc, grant.output_vc, now);
      notify(&SwitchObserver::vc_granted, vc.crossing(), inputs_.front(vc).packet, grant.output_vc);
    }
    if (routing_unit_.adaptive_classes() == 0) return;
    inputs_.for_each_waiting(VcState::routed, [&](std::size_t index) { offer_escape(inputs_[index], now); });
  }

  void offer_escape(InputVc& vc, Cycle now) {
    Packet& packet = packets_[inputs_.front(vc).packet];
    const std::optional<RouteResult> route = routing_unit_.escape(packet, vc, credits_, now);
    if (!route) return;
    meter()->packet_rerouted(vc, route->output, packet.message.flits);
    inputs_.set_route(vc, route->output, route->allowed_vcs, vc.ready_at(), 0);
    notify(&SwitchObserver::routed, vc.crossing(), inputs_.front(vc).packet, std::span<const Candidate>());
  }

  std::span<const Crossing> allocate_switch(Cycle now) {
    inputs_.skip_blocked_senders(credits_, now, stalls_);
    const std::span<const Crossing> grants = switch_allocator_.allocate(inputs_, credits_, now, stalls_);
    if (is_observed_) [[unlikely]] {
      report_switch_allocation(grants);
    }
    return grants;
  }

  void traverse_crossbar(std::span<const Crossing> grants, Cycle now) {
    Crossbar<kWidth> crossbar;
    for (const Crossing& grant : grants) {
      InputVc& vc = inputs_[grant.index];
      const Flit& flit = inputs_.front(vc);
      const bool tail = flit.tail();
      const CreditCounter& downstream = credits_.spend(vc.output(), vc.output_vc(), tail);
      crossbar.traverse(flit, vc.output(), vc.output_vc(), outlets_.towards(vc.output(), credits_));
      inputs_.pop(vc, downstream, tail, now, !outlets_.queues_credit(inputs_.port(vc.input()), vc.vc()));
    }
    if (!kDrivesLinks || !has_observer_or_meter_ || meter() == nullptr) return;
    for (const Crossing& grant : grants) meter()->flit_sent(grant.output, grant.vc, now);
  }

  void notify(auto event, const auto&... arguments) const {
    if (is_observed_) [[unlikely]] {
      observers_.notify(event, arguments...);
    }
  }

  void report_bids(auto event) {
    notify(event, std::span<const Bid>(workspace_.recorded_bids));
    workspace_.recorded_bids.clear();
  }

  [[gnu::noinline]] void report_switch_allocation(std::span<const Crossing> grants) {
    report_bids(&SwitchObserver::switch_requested);
    observed_grants_ = grants;
    notify(&SwitchObserver::switch_granted, grants);
    observed_grants_ = {};
    for (const Crossing& grant : grants) {
      Departure departure{inputs_.front(inputs_[grant.index]), grant.input, grant.output};
      departure.flit.vc = inputs_[grant.index].output_vc();
      notify(&SwitchObserver::departed, departure);
    }
  }

  /// The fast paths do not report credits or bids, so they are off while an observer is attached.
  void observers_changed() {
    is_observed_ = observers_.any();
    has_observer_or_meter_ = is_observed_ || meter() != nullptr;
    vc_grants_have_options_ =
        is_observed_ || params_.moves_whole_packets() || routing_unit_.adaptive_classes() != 0;
    credits_.report_every_credit(is_observed_);
    vc_allocator_.record_bids(is_observed_);
    switch_allocator_.record_bids(is_observed_);
  }

  // Members are in order of how often they are used, so that a cycle touches few cache lines. The flags let
  // the default path skip every option with one test.
  bool is_observed_ = false;
  bool has_observer_or_meter_ = false;
  bool vc_grants_have_options_ = false;
  [[no_unique_address]] Outlets outlets_;
  InputBuffers<kWidth> inputs_;
  const RouterParams& params_;
  PacketPool& packets_;
  CreditCounters credits_;
  Stalls stalls_;
  SwitchAllocator switch_allocator_;
  VcAllocator vc_allocator_;
  RoutingUnit routing_unit_;
  Workspace& workspace_;
  Observers observers_;
  std::span<const Crossing> observed_grants_;  // set only during SwitchObserver::switch_granted
};

}  // namespace flitwave
