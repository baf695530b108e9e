#include "flitwave/hw/switch/waits.hpp"

namespace flitwave {
namespace {

void wait_downstream(const CreditCounters& credits, Vc output_vc, QueueState& queue) {
  queue.waits_for.push_back(
      {Dependency::Kind::downstream, queue.output, output_vc, credits.unreturned(queue.output, output_vc)});
}

/// Room comes from the VC's own credits, or from any VC that gives some of the shared pool back.
void wait_for_room(const CreditCounters& credits, Vc output_vc, QueueState& queue) {
  wait_downstream(credits, output_vc, queue);
  for (Vc other = 0; other < credits.vcs(); ++other) {
    if (other != output_vc && credits.borrows(queue.output, other)) wait_downstream(credits, other, queue);
  }
}

}  // namespace

void wait_for_credit(const CreditCounters& credits, QueueState& queue) {
  queue.blocked = !credits.can_send(queue.output, *queue.output_vc);
  if (queue.blocked) wait_for_room(credits, *queue.output_vc, queue);
}

void wait_for_output_vc(const CreditCounters& credits, VcMask allowed, FlitCount room_needed,
                        const std::function<std::optional<Dependency>(Vc)>& holder_of, QueueState& queue) {
  queue.blocked = true;
  for_each_bit(allowed, [&](unsigned index) {
    const auto output_vc = static_cast<Vc>(index);
    if ((credits.free_vcs(queue.output) & bit(index)) == 0) {
      const std::optional<Dependency> holder = holder_of(output_vc);
      holder ? queue.waits_for.push_back(*holder) : wait_downstream(credits, output_vc, queue);
    } else if (credits.room(queue.output, output_vc) < room_needed) {
      wait_for_room(credits, output_vc, queue);
    } else {
      queue.blocked = false;
    }
  });
}

}  // namespace flitwave
