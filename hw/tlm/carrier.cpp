#include "flitwave/hw/tlm/carrier.hpp"

#include <algorithm>

namespace flitwave::bridge {
namespace {

std::uint64_t divide_up(std::uint64_t amount, std::uint64_t unit) { return (amount + unit - 1) / unit; }

}  // namespace

Carrier::Carrier(const sc_core::sc_module_name& name, const InterconnectParams& params, Agenda& agenda)
    : sc_module(name),
      agenda_(agenda),
      period_(params.clock_period),
      fabric_("fabric", params.fabric),
      terminals_("terminals", fabric_),
      push_back_(params, terminals_, get_parent_object()->name()),
      streams_(fabric_.topology().terminals() * params.fabric.router.all_vc_sets()) {
  fabric_.clk_i(clock_);
  fabric_.rst_i(reset_);
  terminals_.clk_i(clock_);
  terminals_.rst_i(reset_);
  terminals_.set_client(*this);
  FLITWAVE_HAS_PROCESS(Carrier);
  SC_METHOD(drive_clock);
  sensitive << edge_ << clock_.posedge_event();
}

void Carrier::send(Transfer transfer) {
  const std::uint64_t data_flits = divide_up(transfer.bytes, fabric_.config().router.flit_bytes);
  const std::uint64_t packets = std::max<std::uint64_t>(1, divide_up(data_flits, data_flits_per_packet()));
  if (transfer.set == kRequests) push_back_.request_sent(transfer.source);
  std::list<Progress>& flow = flows_[flow_of(transfer)];
  flow.push_back({std::move(transfer), present_cycle() + 1, data_flits, packets, packets});
  starting_.push_back(&flow.back());
  schedule_edge();
}

void Carrier::set_backlog(TerminalId target, Backlog backlog) {
  push_back_.set_backlog(target, backlog, present_cycle() + 1);
  if (push_back_.holding()) schedule_edge();
}

/// Asks for the next clock edge. An earlier notification overrides this one, so an edge due now is kept.
void Carrier::schedule_edge() {
  edge_.notify(period_ - sc_core::sc_time::from_value(sc_core::sc_time_stamp().value() % period_.value()));
}

/// A pulse lasts one delta cycle. The one at time zero is the reset.
void Carrier::drive_clock() {
  if (clock_.read()) {
    clock_.write(false);
    reset_.write(false);
    return;
  }
  const bool stalled = update_push_back(present_cycle());
  const bool busy = !stalled && (!flows_.empty() || !fabric_.idle() || !terminals_.idle());
  if (!busy && !reset_.read()) return;
  fabric_.skip(present_cycle() - fabric_.now());
  clock_.write(true);
  if (busy) schedule_edge();
}

/// Whether nothing in the fabric can move until a full target takes a request. The clock may then stop.
bool Carrier::update_push_back(Cycle now) {
  constexpr Cycle kLookInterval = 1024;  // for long stalls in one part of a fabric that is otherwise moving
  const RouterParams& router = fabric_.config().router;
  if (!push_back_.holding() || !push_back_.up_to_date() || !starting_.empty() || !fabric_.links_are_empty() ||
      terminals_.receiving())
    last_motion_ = now;
  push_back_.update(now);

  // A head may pass through its router's pipeline, and lose every VC but the last, with the links empty.
  const bool standstill = now - last_motion_ > 2 * Cycle{router.head_delay() + router.vcs};
  if (!push_back_.holding() || (!standstill && now % kLookInterval != 0)) return false;
  const std::vector<PendingRequest> pending = pending_requests();
  const Cycle deadline = push_back_.end_long_stalls(pending, now);
  if (deadline <= now || (standstill && push_back_.make_way_for_bridges(pending))) {
    last_motion_ = now;
    return false;
  }
  if (standstill && deadline != kNever)
    edge_.notify(sc_core::sc_time::from_value(period_.value() * (deadline - now)));
  return standstill;
}

/// The oldest undelivered request between each pair of terminals.
std::vector<PendingRequest> Carrier::pending_requests() const {
  std::vector<PendingRequest> pending;
  for (const auto& [flow, queue] : flows_) {
    const auto& [source, destination, set, traffic_class] = flow;
    if (set == kRequests) pending.push_back({source, destination, queue.front().start});
  }
  return pending;
}

void Carrier::begin_sending(Cycle now) {
  while (!starting_.empty() && starting_.front()->start <= now) {
    const Transfer& transfer = starting_.front()->transfer;
    std::list<Progress*>& queue = stream(transfer.source, transfer.traffic_class * kVcSets + transfer.set);
    queue.splice(queue.end(), starting_, starting_.begin());
    terminals_.wake(transfer.source);
  }
}

std::optional<Message> Carrier::next_message(TerminalId terminal, VcSet set, Cycle now) {
  std::list<Progress*>& queue = stream(terminal, set);
  if (queue.empty()) return std::nullopt;
  Progress& progress = *queue.front();
  const auto data_flits =
      static_cast<FlitCount>(std::min<std::uint64_t>(progress.data_flits_left, data_flits_per_packet()));
  progress.data_flits_left -= data_flits;
  if (progress.data_flits_left == 0) queue.pop_front();
  in_fabric_[next_packet_] = &progress;
  return Message{next_packet_++, now, terminal, progress.transfer.destination, 1 + data_flits};
}

void Carrier::flit_injected(const Packet& packet, Flit flit, Cycle /*now*/) {
  if (!flit.tail()) return;
  Progress& progress = *in_fabric_.at(packet.message.id);
  if (--progress.packets_to_send == 0) agenda_.post(std::move(progress.transfer.sent));
}

void Carrier::flit_delivered(const Packet& packet, bool tail, Cycle /*now*/) {
  if (!tail) return;
  Progress& progress = *in_fabric_.extract(packet.message.id).mapped();
  --progress.packets_to_arrive;
  const auto flow = flows_.find(flow_of(progress.transfer));
  std::list<Progress>& queue = flow->second;
  for (; !queue.empty() && queue.front().packets_to_arrive == 0; queue.pop_front()) {
    Transfer& transfer = queue.front().transfer;
    if (transfer.set == kResponses) push_back_.response_arrived(transfer.destination);
    agenda_.post(std::move(transfer.delivered));
  }
  if (queue.empty()) flows_.erase(flow);
}

}  // namespace flitwave::bridge
