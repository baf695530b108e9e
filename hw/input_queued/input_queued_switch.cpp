// The shell of the input-queued switch: its process, its clock gate, its ends of the links, and prefetching.
#include "flitwave/hw/input_queued/input_queued_switch.hpp"

#include "flitwave/hw/input_queued/input_queued_core.hpp"
#include "flitwave/hw/input_queued/input_queued_probe.hpp"
#include "flitwave/hw/link/clock_gate.hpp"
#include "flitwave/hw/link/process.hpp"

namespace flitwave {
namespace {

template <Width kWidth>
class InputQueuedSwitch final : public Switch, private FlitReceiver, private CreditReceiver {
 public:
  InputQueuedSwitch(const sc_core::sc_module_name& name, const SwitchSite& site, const Wires& wires,
                    RunOrder& order)
      : Switch(name, site.ports()),
        wires_(wires),
        order_(order),
        core_(site),
        config_(site.config),
        packets_(site.packets),
        workspace_(site.workspace),
        id_(site.id) {
    FLITWAVE_HAS_PROCESS(InputQueuedSwitch);
    SC_METHOD(cycle);
    gate_.gate_latest_process();
    sensitive << clk_i.pos();
    dont_initialize();
  }

  void wake() override { gate_.open(); }

  void reset() override {
    core_.reset();
    clear_flit_counts();
    gate_.close();
  }

  void add_observer(SwitchObserver& observer) override { core_.add_observer(observer); }
  void remove_observer(SwitchObserver& observer) override { core_.remove_observer(observer); }

  SwitchCounters counters() const override { return with_flit_counts(core_.counters(wires_.now())); }

  void clear_counters() override {
    core_.clear_counters(wires_.now());
    clear_flit_counts();
  }

  void list_queues(std::vector<QueueState>& queues) const override {
    core_.inspector().list_queues(wires_.now(), queues);
  }

  std::unique_ptr<Probe> make_probe() override {
    return std::make_unique<InputQueuedProbe>(ProbeSite{*this, id_, config_, packets_, wires_},
                                              core_.inspector(), core_.credits());
  }

 private:
  std::uint64_t flits_sent(Port port) const override { return core_.credits().flits_sent(port); }

  FLITWAVE_HOT void cycle() {
    if (*in_reset_) [[unlikely]] {
      return reset_and_record_order();
    }
    if (order_.most_are_awake) prefetch_next_switches();
    try {
      if (!core_.step(wires_.now())) gate_.close();
    } catch (const CheckError& error) {
      report(error.check, error.port);
    }
  }

  [[gnu::noinline]] void report(Check check, Port port) const {
    workspace_.on_failed_check({check, {id_, port}, wires_.now()});
  }

  // The links.

  void end_of_elaboration() override { attach_links(*this, *this); }

  void start_of_simulation() override {
    in_reset_ = &rst_i.read();
    for (Port port = 0; port < ports(); ++port) {
      core_.connect(port, this, links_i[port]->open_credit_port(config_.router.crossbar_inputs_per_port()),
                    links_o[port]->open_flit_ports(config_.router.vcs));
    }
  }

  std::span<OutputVc> output_vcs(Port port) override { return core_.output_vcs(port); }

  void receive_credit(Port port, Vc vc) override {
    if (!core_.receive_credit(port, vc)) report(Check::credit_overflow, port);
  }

  FlitInlet* inlet(Port port, Vc vc) override {
    return vc < config_.router.vcs ? &core_.inlet(port, vc) : nullptr;
  }
  DeliverFlits* batch_delivery() const override { return deliver; }

  /// Only a flit for a VC that does not exist comes this way.
  void receive_flit(Port port, Flit /*flit*/) override { report(Check::buffer_overflow, port); }

  static InputVc& vc_of(const FlitArrival& arrival) { return static_cast<InputVc&>(*arrival.inlet); }
  static InputQueuedSwitch& owner_of(const InputVc& vc) {
    return static_cast<InputQueuedSwitch&>(*vc.port().owner);
  }

  /// A batch belongs to one fabric, so its cycle and its pool are read once.
  FLITWAVE_HOT static void deliver(std::span<const FlitArrival> arrivals) {
    const InputQueuedSwitch& first = owner_of(vc_of(arrivals.front()));
    const PacketPool& packets = first.packets_;
    const PacketSlot slots = packets.slots();
    const Cycle now = first.wires_.now();
    const FlitArrival* const end = arrivals.data() + arrivals.size();
    for (const FlitArrival& arrival : arrivals) {
      if (end - &arrival > kPrefetchDistance) {
        prefetch_lines((&arrival)[kPrefetchDistance].inlet);
        vc_of((&arrival)[kPrefetchDistance / 2]).prefetch_port_and_ring();
      }
      InputVc& vc = vc_of(arrival);
      InputQueuedSwitch& owner = owner_of(vc);
      if (arrival.flit.packet >= slots) [[unlikely]] {
        owner.report(Check::flit_once, vc.input());
      } else if (!owner.core_.receive_flit(vc, arrival.flit, now)) [[unlikely]] {
        owner.report(Check::buffer_overflow, vc.input());
      } else {
        packets.prefetch(arrival.flit.packet);
        owner.wake();
      }
    }
  }

  // Prefetching. In a large busy fabric a switch has left the cache by the time that it runs again, so each
  // one loads the state of the three that follow it. Nothing here changes a result.

  /// Resets, and learns the kernel's run order: this switch follows the last three that were reset.
  [[gnu::noinline]] void reset_and_record_order() {
    auto& latest = order_.latest_reset;
    for (std::size_t back = 0; back < latest.size(); ++back) {
      if (auto* const earlier = dynamic_cast<InputQueuedSwitch*>(latest[back]))
        earlier->runs_next_[back] = this;
    }
    latest = {this, latest[0], latest[1]};
    reset();
  }

  /// The loads form a pipeline: each step follows only pointers that the step before has brought in.
  void prefetch_next_switches() const {
    prefetch_lines<6>(&runs_next_[2]->gate_);  // the hot members, which start at `gate_`

    const InputQueuedSwitch& second = *runs_next_[1];
    second.gate_.prefetch();
    second.core_.credits().prefetch();
    second.core_.switch_allocator().prefetch();
    if constexpr (kWidth == Width::one_word) {  // a wide switch has too many busy VCs to guess at
      second.core_.inputs().for_lowest_and_highest_busy([](const InputVc& vc) { prefetch_lines(&vc); });

      const auto& next = runs_next_[0]->core_;
      next.inputs().for_lowest_and_highest_busy([](const InputVc& vc) {
        vc.prefetch_downstream();
        vc.prefetch_port_and_ring();
      });
      next.inputs().for_each_waiting(VcState::routed, [&](std::size_t index) {
        const Port output = next.inputs()[index].output();
        next.credits().prefetch(output);
        next.vc_allocator().prefetch(index, next.inputs().index_of(output, 0));
      });
    }
  }

  // What every cycle uses comes first, from the start of a cache line.
  alignas(kCacheLine) ClockGate gate_;
  const bool* in_reset_ = nullptr;  // the value of rst_i, without a call through the port
  const Wires& wires_;
  RunOrder& order_;
  std::array<const InputQueuedSwitch*, 3> runs_next_{this, this, this};
  InputQueuedCore<kWidth> core_;

  const FabricConfig& config_;
  const PacketPool& packets_;
  const Workspace& workspace_;
  RouterId id_;
};

}  // namespace

std::unique_ptr<Switch> make_input_queued_switch(const char* name, const SwitchSite& site, const Wires& wires,
                                                 RunOrder& order) {
  if (site.ports() * site.config.router.vcs <= 64)
    return std::make_unique<InputQueuedSwitch<Width::one_word>>(name, site, wires, order);
  return std::make_unique<InputQueuedSwitch<Width::any>>(name, site, wires, order);
}

}  // namespace flitwave
