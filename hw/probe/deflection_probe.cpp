#include "flitwave/hw/probe/deflection_probe.hpp"

#include <utility>

namespace flitwave {

DeflectionProbe::DeflectionProbe(DeflectionSwitch& router)
    : router_(router), ports_(router.ports()), coming_(router.ports()) {
  router_.add_observer(*this);
}

std::vector<Signal> DeflectionProbe::signals() const {
  std::vector<Signal> signals;
  const unsigned port_bits = bits_for(router_.ports() - 1);
  for (Port port = 0; port < router_.ports(); ++port) {
    const std::string scope = scope_of({router_.id(), port});
    const auto& [in, out] = ports_[port];
    in.link.list(router_.context(), scope + ".in_", signals);
    signals.push_back({scope + ".in_flit", bits_for(kMaxFlits), &in.flit});
    signals.push_back({scope + ".in_route", port_bits, &in.other_port});
    signals.push_back({scope + ".in_deflected", 1, &in.deflected});
    signals.push_back({scope + ".crossbar_select", port_bits, &out.other_port});
    out.link.list(router_.context(), scope + ".out_", signals);
    signals.push_back({scope + ".out_flit", bits_for(kMaxFlits), &out.flit});
  }
  return signals;
}

void DeflectionProbe::sample() {
  if (router_.now() == 0) leaving_.clear();  // a reset has emptied the pipeline, and restarted the count
  while (!leaving_.empty() && leaving_.front().at <= router_.now()) {
    const Leaving next = leaving_.pop();
    coming_[next.output].out = next.side;
  }
  for (Port port = 0; port < router_.ports(); ++port) ports_[port] = std::exchange(coming_[port], {});
}

void DeflectionProbe::passed(const DeflectionSwitch& router, const Passage& passage) {
  Side side{LinkSignals::of(router.context(), passage.flit), passage.flit.index, passage.output,
            passage.deflected_by ? 1U : 0U};
  coming_[passage.input].in = side;
  side.other_port = passage.input;
  leaving_.push({router.now() + router.context().params.output_delay(), passage.output, side});
}

}  // namespace flitwave
