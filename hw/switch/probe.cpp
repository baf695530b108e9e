#include "flitwave/hw/switch/probe.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "flitwave/hw/switch/switch.hpp"

namespace flitwave {

unsigned bits_for(std::uint64_t largest) {
  return std::max(1U, static_cast<unsigned>(std::bit_width(largest)));
}

std::string scope_of(RouterId router) { return fmt::format("router_{}", router); }
std::string scope_of(Address port) { return fmt::format("{}.port_{}", scope_of(port.router), port.port); }
std::string scope_of(Address port, Vc vc) { return fmt::format("{}.vc_{}", scope_of(port), vc); }

std::string scope_towards(Address input, Port output) {
  return fmt::format("{}.to_{}", scope_of(input), output);
}

Probe::Probe(const ProbeSite& site) : site_(site) { site_.watched.add_observer(*this); }
Probe::~Probe() { site_.watched.remove_observer(*this); }

Cycle Probe::now() const { return site_.wires.now(); }

Probe::LinkSignals Probe::signals_of(Flit flit) const {
  const Message& message = site_.packets[flit.packet].message;
  return {1, static_cast<SignalValue>(flit.kind), flit.vc, message.id, message.destination};
}

void Probe::list(const LinkSignals& link, const std::string& prefix, std::vector<Signal>& signals) const {
  const RouterParams& router = site_.config.router;
  signals.push_back({prefix + "valid", 1, &link.valid});
  signals.push_back({prefix + "kind", 2, &link.kind});
  if (router.traits().uses_credits) signals.push_back({prefix + "vc", bits_for(router.vcs - 1), &link.vc});
  signals.push_back({prefix + "packet", kPacketBits, &link.packet});
  signals.push_back(
      {prefix + "destination", bits_for(site_.config.topology().terminals() - 1), &link.destination});
}

}  // namespace flitwave
