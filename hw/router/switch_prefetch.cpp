// In a busy fabric a switch has left the cache by the time that it runs again. Nothing here changes a result.
#include "flitwave/hw/router/switch.hpp"

namespace flitwave {

/// Every switch runs in reset, and the kernel keeps to that order.
[[gnu::noinline]] void Switch::learn_who_runs_next() {
  auto& lately = context_.ran_lately;
  for (std::size_t back = 0; back < lately.size(); ++back) lately[back]->runs_next_[back] = this;
  lately = {this, lately[0], lately[1]};
}

/// Each step here reads only what the step before loaded. The VCs of a wide switch are passed over.
void Switch::prefetch_next_switches() const {
  prefetch<5 * kCacheLine>(&runs_next_[2]->gate_);

  const Switch& second = *runs_next_[1];
  second.gate_.expect();
  second.credits_.expect();
  second.switch_allocator_.expect();
  second.inputs_.for_a_few_busy([](const InputVc& vc) { prefetch(&vc); });

  const Switch& next = *runs_next_[0];
  next.inputs_.for_a_few_busy([](const InputVc& vc) {
    prefetch(vc.to);
    prefetch(vc.port);
    prefetch(vc.ring);
  });
  next.inputs_.work().for_each<Width::one_word>(VcState::routed, [&](std::size_t index) {
    const Port output = next.inputs_[index].output;
    prefetch<2 * kCacheLine>(next.credits_.output_vcs(output).data());
    next.vc_allocator_.expect(index, next.inputs_.index_of(output, 0));
  });
}

}  // namespace flitwave
