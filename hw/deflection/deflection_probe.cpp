#include "flitwave/hw/deflection/deflection_probe.hpp"

#include <utility>

namespace flitwave {

DeflectionProbe::DeflectionProbe(const ProbeSite& site, const DeflectionCore& /*core*/)
    : Probe(site), ports_(site.config.topology().ports(site.id)), coming_(ports_.size()) {}

std::vector<Signal> DeflectionProbe::signals() const {
  std::vector<Signal> signals;
  const unsigned port_bits = bits_for(ports_.size() - 1);
  for (Port port = 0; port < static_cast<Port>(ports_.size()); ++port) {
    const std::string scope = scope_of({site_.id, port});
    const auto& [in, out] = ports_[port];
    list(in.link, scope + ".in_", signals);
    signals.push_back({scope + ".in_flit", bits_for(kMaxFlits), &in.flit});
    signals.push_back({scope + ".in_route", port_bits, &in.other_port});
    signals.push_back({scope + ".in_deflected", 1, &in.deflected});
    signals.push_back({scope + ".crossbar_select", port_bits, &out.other_port});
    list(out.link, scope + ".out_", signals);
    signals.push_back({scope + ".out_flit", bits_for(kMaxFlits), &out.flit});
  }
  return signals;
}

void DeflectionProbe::sample() {
  while (!leaving_.empty() && leaving_.front().at <= now()) {
    const Leaving next = leaving_.pop();
    coming_[next.output].out = next.side;
  }
  for (Port port = 0; port < static_cast<Port>(ports_.size()); ++port)
    ports_[port] = std::exchange(coming_[port], {});
}

void DeflectionProbe::departed(RouterId /*router*/, const Departure& departure) {
  Side side{signals_of(departure.flit), departure.flit.index, departure.output,
            departure.deflected_by ? 1U : 0U};
  coming_[departure.input].in = side;
  side.other_port = departure.input;
  leaving_.push({now() + site_.config.router.output_delay(), departure.output, side});
}

}  // namespace flitwave
