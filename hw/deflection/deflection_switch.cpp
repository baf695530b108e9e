#include "flitwave/hw/deflection/deflection_switch.hpp"

#include "flitwave/hw/deflection/deflection_probe.hpp"
#include "flitwave/hw/switch/shell.hpp"

namespace flitwave {

std::unique_ptr<Switch> make_deflection_switch(const char* name, const SwitchSite& site, const Wires& wires,
                                               RunOrder& /*order*/) {
  return Shell<DeflectionCore, DeflectionProbe>::make(name, site, wires);
}

}  // namespace flitwave
