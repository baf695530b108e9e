#include "flitwave/models/analysis/wiring.hpp"

#include <unordered_map>

namespace flitwave {

Wiring::Wiring(const Topology& topology) : receivers(topology.routers()) {
  std::unordered_map<RouterId, std::uint32_t> source_at;
  for (TerminalId terminal = 0; terminal < topology.terminals(); ++terminal) {
    const Address input = topology.injection(terminal);
    const auto [source, is_new] = source_at.try_emplace(input.router, sources.size());
    if (is_new) sources.push_back(input);
    source_of.push_back(source->second);
    receivers[topology.ejection(terminal).router].push_back(terminal);
  }
  for (RouterId router = 0; router < topology.routers(); ++router) {
    first_channel.push_back(first_channel.back() + topology.ports(router));
    if (!receivers[router].empty()) destinations.push_back(router);
  }
  far_end.resize(channels(), {.router = kNoRouter});
  topology.for_each_link([&](Address from, const Wire& wire) { far_end[channel(from)] = wire.to; });
}

}  // namespace flitwave
