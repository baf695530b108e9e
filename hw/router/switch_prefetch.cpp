// On a large fabric a switch has left the cache by the time that it runs again. Nothing here changes a
// result.
#include "flitwave/hw/router/switch.hpp"

namespace flitwave {

/// The kernel tends to run the switches in the same order as last time, so their state can load meanwhile.
/// Each step here reads only what the step before loaded.
void Switch::prefetch_next_switches() {
  std::array<Switch*, 3>& lately = context_.ran_lately;
  for (std::size_t back = 0; back < lately.size(); ++back) lately[back]->ran_next_[back] = this;
  lately = {this, lately[0], lately[1]};

  prefetch<6 * kCacheLine>(&ran_next_[2]->inputs_);

  const Switch& second = *ran_next_[1];
  second.gate_.expect();
  second.credits_.expect();
  second.switch_allocator_.expect();
  second.inputs_.for_a_few_busy([&](std::size_t index) { second.inputs_.expect_vc(index); });

  const Switch& next = *ran_next_[0];
  next.inputs_.for_a_few_busy([&](std::size_t index) {
    const InputVc& vc = next.inputs_[index];
    prefetch(vc.credits);
    next.crossbar_.expect(vc.output);
    next.inputs_.expect_port(vc.input);
  });
}

}  // namespace flitwave
