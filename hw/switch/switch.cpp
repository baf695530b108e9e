#include "flitwave/hw/switch/switch.hpp"

namespace flitwave {

std::uint64_t Switch::flit_hops() const {
  std::uint64_t flits = 0;
  for (Port port = 0; port < ports(); ++port) flits += flits_sent(port);
  return flits;
}

SwitchCounters Switch::with_flit_counts(SwitchCounters counters) const {
  counters.flits_sent.resize(ports());
  for (Port port = 0; port < ports(); ++port)
    counters.flits_sent[port] = flits_sent(port) - sent_before_clear_[port];
  return counters;
}

void Switch::clear_flit_counts() {
  for (Port port = 0; port < ports(); ++port) sent_before_clear_[port] = flits_sent(port);
}

}  // namespace flitwave
