#include "flitwave/hw/output_queued/output_queued_switch.hpp"

#include "flitwave/hw/input_queued/fifo_shell.hpp"
#include "flitwave/hw/output_queued/output_queued_probe.hpp"

namespace flitwave {

std::unique_ptr<Switch> make_output_queued_switch(const char* name, const SwitchSite& site,
                                                  const Wires& wires, RunOrder& order) {
  return make_fifo_switch<OutputQueuedCore, OutputQueuedProbe<Width::one_word>,
                          OutputQueuedProbe<Width::any>>(name, site, wires, order);
}

}  // namespace flitwave
