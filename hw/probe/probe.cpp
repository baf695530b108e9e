#include "flitwave/hw/probe/probe.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "flitwave/hw/probe/deflection_probe.hpp"
#include "flitwave/hw/probe/switch_probe.hpp"

namespace flitwave {

unsigned bits_for(std::uint64_t largest) {
  return std::max(1U, static_cast<unsigned>(std::bit_width(largest)));
}

std::string scope_of(RouterId router) { return fmt::format("router_{}", router); }
std::string scope_of(Address port) { return fmt::format("{}.port_{}", scope_of(port.router), port.port); }
std::string scope_of(Address port, Vc vc) { return fmt::format("{}.vc_{}", scope_of(port), vc); }

LinkSignals LinkSignals::of(const FabricContext& context, Flit flit) {
  const Message& message = context.packets[flit.packet].message;
  return {1, static_cast<SignalValue>(flit.kind), flit.vc, message.id, message.destination};
}

void LinkSignals::list(const FabricContext& context, const std::string& prefix,
                       std::vector<Signal>& signals) const {
  signals.push_back({prefix + "valid", 1, &valid});
  signals.push_back({prefix + "kind", 2, &kind});
  if (!context.params.bufferless()) signals.push_back({prefix + "vc", bits_for(context.params.vcs - 1), &vc});
  signals.push_back({prefix + "packet", kPacketBits, &packet});
  signals.push_back(
      {prefix + "destination", bits_for(context.routing->topology().terminals() - 1), &destination});
}

std::unique_ptr<Probe> attach_probe(Fabric& fabric, RouterId router) {
  if (fabric.bufferless()) return std::make_unique<DeflectionProbe>(fabric.deflection_switch(router));
  return std::make_unique<SwitchProbe>(fabric.router(router));
}

}  // namespace flitwave
