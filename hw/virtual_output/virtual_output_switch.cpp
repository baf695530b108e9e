#include "flitwave/hw/virtual_output/virtual_output_switch.hpp"

#include "flitwave/hw/switch/shell.hpp"
#include "flitwave/hw/virtual_output/virtual_output_probe.hpp"

namespace flitwave {

std::unique_ptr<Switch> make_virtual_output_switch(const char* name, const SwitchSite& site,
                                                   const Wires& wires, RunOrder& order) {
  return std::make_unique<PlainShell<VirtualOutputCore, VirtualOutputProbe>>(name, site, wires, order);
}

}  // namespace flitwave
