#include "flitwave/hw/output_queued/output_queued_switch.hpp"

#include "flitwave/hw/output_queued/output_queued_probe.hpp"
#include "flitwave/hw/switch/shell.hpp"

namespace flitwave {

template <Width kWidth>
using OutputQueuedSwitch = Shell<OutputQueuedCore<kWidth>, OutputQueuedProbe<kWidth>>;

std::unique_ptr<Switch> make_output_queued_switch(const char* name, const SwitchSite& site,
                                                  const Wires& wires, RunOrder& /*order*/) {
  return site.ports() * site.config.router.vcs <= 64
             ? OutputQueuedSwitch<Width::one_word>::make(name, site, wires)
             : OutputQueuedSwitch<Width::any>::make(name, site, wires);
}

}  // namespace flitwave
