#include "flitwave/hw/input_queued/queue_inspector.hpp"

#include <algorithm>

#include "flitwave/hw/switch/waits.hpp"

namespace flitwave {
namespace {

/// The input VC that holds an output VC. There is none if that VC is free, or only waits for its credits.
std::optional<Dependency> holder_of(const InputVcs& inputs, Port output, Vc output_vc) {
  for (unsigned index = 0; index < inputs.size(); ++index) {
    const InputVc& vc = inputs[index];
    if (vc.state() == VcState::active && vc.output() == output && vc.output_vc() == output_vc)
      return Dependency{Dependency::Kind::holder, vc.input(), vc.vc(), 0, output};
  }
  return std::nullopt;
}

}  // namespace

Activity QueueInspector::activity_of(const InputVc& vc, Cycle now) const {
  const bool in_stage = now < vc.ready_at();
  if (vc.state() == VcState::idle) return vc.count() == 0 ? Activity::idle : Activity::no_flit;
  if (vc.state() == VcState::routed) return in_stage ? Activity::route : Activity::no_vc;
  if (std::ranges::find(grants, vc.index(), &Crossing::index) != grants.end()) return Activity::moving;
  if (in_stage && params.vc_to_switch_delay() > 0) return Activity::vc_alloc;
  if (vc.count() == 0) return Activity::no_flit;
  if (!credits.can_send(vc.output(), vc.output_vc())) return Activity::no_credit;
  return switch_allocator.link_busy(vc.output(), now) ? Activity::link_busy : Activity::lost_switch;
}

void QueueInspector::list_queues(Cycle now, std::vector<QueueState>& queues) const {
  for (Port port = 0; port < inputs.ports(); ++port) {
    for (Vc number = 0; inputs.port(port).held.flits() > 0 && number < params.vcs; ++number) {
      const InputVc& vc = inputs[inputs.index_of(port, number)];
      if (vc.count() == 0) continue;
      QueueState& queue = queues.emplace_back(QueueState{port, number, vc.count(), inputs.front(vc),
                                                         activity_of(vc, now), vc.ready_at(), vc.output()});
      if (vc.state() == VcState::routed) {
        const Packet& packet = packets[inputs.front(vc).packet];
        const bool may_escape = (packet.classes & adaptive_classes) != 0;
        const FlitCount room = params.moves_whole_packets() || may_escape ? packet.message.flits : 0;
        const auto holder = [&](Vc output_vc) { return holder_of(inputs, vc.output(), output_vc); };
        wait_for_output_vc(credits, inputs.allowed_vcs(vc), room, holder, queue);
        queue.blocked &= !may_escape;
      } else if (vc.state() == VcState::active) {
        queue.output_vc = vc.output_vc();
        wait_for_credit(credits, queue);
      }
    }
  }
}

}  // namespace flitwave
