#include "flitwave/hw/deflection/deflection_switch.hpp"

#include "flitwave/hw/deflection/deflection_probe.hpp"
#include "flitwave/hw/switch/shell.hpp"

namespace flitwave {

std::unique_ptr<Switch> make_deflection_switch(const char* name, const SwitchSite& site, const Wires& wires,
                                               RunOrder& order) {
  return std::make_unique<PlainShell<DeflectionCore, DeflectionProbe>>(name, site, wires, order);
}

}  // namespace flitwave
