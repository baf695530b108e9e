#include "flitwave/hw/input_queued/queue_inspector.hpp"

#include <algorithm>

namespace flitwave {
namespace {

/// The input VC that holds an output VC. There is none if that VC is free, or only waits for its credits.
const InputVc* holder_of(const InputVcs& inputs, Port output, Vc output_vc) {
  for (unsigned index = 0; index < inputs.size(); ++index) {
    const InputVc& vc = inputs[index];
    if (vc.state() == VcState::active && vc.output() == output && vc.output_vc() == output_vc) return &vc;
  }
  return nullptr;
}

void wait_for_credits(const CreditCounters& credits, Vc output_vc, QueueState& queue) {
  queue.waits_for.push_back(
      {Dependency::Kind::downstream, queue.output, output_vc, credits.unreturned(queue.output, output_vc)});
}

/// Room comes from the VC's own credits, or from any VC that gives some of the shared pool back.
void wait_for_room(const QueueInspector& core, Vc output_vc, QueueState& queue) {
  wait_for_credits(core.credits, output_vc, queue);
  for (Vc other = 0; other < core.params.vcs; ++other) {
    if (other != output_vc && core.credits.borrows(queue.output, other))
      wait_for_credits(core.credits, other, queue);
  }
}

void wait_for_output_vc(const QueueInspector& core, const InputVc& head, QueueState& queue) {
  const FlitCount room_needed =
      core.params.moves_whole_packets() ? core.packets[head.front().packet].message.flits : 0;
  queue.blocked = true;
  for_each_bit(head.allowed_vcs(), [&](unsigned index) {
    const auto output_vc = static_cast<Vc>(index);
    if ((core.credits.free_vcs(queue.output) & bit(index)) == 0) {
      const InputVc* const holder = holder_of(core.inputs, queue.output, output_vc);
      if (holder == nullptr) return wait_for_credits(core.credits, output_vc, queue);
      queue.waits_for.push_back({Dependency::Kind::holder, holder->input(), holder->vc()});
    } else if (core.credits.room(queue.output, output_vc) < room_needed) {
      wait_for_room(core, output_vc, queue);
    } else {
      queue.blocked = false;
    }
  });
}

}  // namespace

Activity QueueInspector::activity_of(const InputVc& vc, Cycle now) const {
  const bool in_stage = now < vc.ready_at();
  if (vc.state() == VcState::idle) return vc.count() == 0 ? Activity::idle : Activity::no_flit;
  if (vc.state() == VcState::routed) return in_stage ? Activity::route : Activity::no_vc;
  if (std::ranges::find(grants, vc.index(), &Crossing::index) != grants.end()) return Activity::moving;
  if (in_stage && params.vc_to_switch_delay() > 0) return Activity::vc_alloc;
  if (vc.count() == 0) return Activity::no_flit;
  return credits.can_send(vc.output(), vc.output_vc()) ? Activity::lost_switch : Activity::no_credit;
}

void QueueInspector::list_queues(Cycle now, std::vector<QueueState>& queues) const {
  for (Port port = 0; port < inputs.ports(); ++port) {
    for (Vc number = 0; inputs.port(port).count > 0 && number < params.vcs; ++number) {
      const InputVc& vc = inputs[inputs.index_of(port, number)];
      if (vc.count() == 0) continue;
      QueueState& queue = queues.emplace_back(
          QueueState{port, number, vc.count(), vc.front(), activity_of(vc, now), vc.ready_at(), vc.output()});
      if (vc.state() == VcState::routed) wait_for_output_vc(*this, vc, queue);
      if (vc.state() != VcState::active) continue;
      queue.output_vc = vc.output_vc();
      queue.blocked = !credits.can_send(vc.output(), vc.output_vc());
      if (queue.blocked) wait_for_room(*this, vc.output_vc(), queue);
    }
  }
}

}  // namespace flitwave
