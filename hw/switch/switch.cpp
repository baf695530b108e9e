#include "flitwave/hw/switch/switch.hpp"

namespace flitwave {

std::uint64_t Switch::flit_hops() const {
  std::uint64_t flits = 0;
  for (Port port = 0; port < ports(); ++port) flits += flits_sent(port);
  return flits;
}

void Switch::attach_links(FlitReceiver& flits, CreditReceiver& credits) {
  for (Port port = 0; port < ports(); ++port) {
    links_i[port]->attach_receiver(flits, port);
    links_o[port]->attach_sender(credits, port);
  }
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
