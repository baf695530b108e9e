#include "flitwave/models/analysis/wiring.hpp"

#include <unordered_map>

namespace flitwave {

Wiring::Wiring(const Topology& topology)
    : place_of_source(topology.routers(), kNoRouter),
      injection_port(topology.routers()),
      receivers(topology.routers()) {
  for (TerminalId terminal = 0; terminal < topology.terminals(); ++terminal) {
    const Address input = topology.injection(terminal);
    if (place_of_source[input.router] == kNoRouter) {
      place_of_source[input.router] = static_cast<std::uint32_t>(sources.size());
      injection_port[input.router] = input.port;
      sources.push_back(input.router);
    }
    source_of.push_back(place_of_source[input.router]);
    receivers[topology.ejection(terminal).router].push_back(terminal);
  }
  for (RouterId router = 0; router < topology.routers(); ++router) {
    first_channel.push_back(first_channel.back() + topology.ports(router));
    if (!receivers[router].empty()) destinations.push_back(router);
  }
  far_end.resize(channels(), {.router = kNoRouter});
  topology.for_each_link([&](Address from, const Wire& wire) { far_end[channel(from)] = wire.to; });
  pool_intermediates(topology);
}

void Wiring::pool_intermediates(const Topology& topology) {
  std::unordered_map<const RouterId*, std::uint32_t> pool_at;
  std::vector<bool> pooled(topology.routers());
  for (const RouterId source : sources) {
    const std::span<const RouterId> listed = topology.intermediates(source);
    const auto [pool, is_new] = pool_at.try_emplace(listed.data(), pools.size());
    pool_of.push_back(pool->second);
    if (!is_new) continue;
    std::vector<RouterId>& members = pools.emplace_back(listed.begin(), listed.end());
    if (members.empty()) members = id_range(0, topology.routers());
    for (const RouterId member : members) pooled[member] = true;
  }
  for (RouterId router = 0; router < topology.routers(); ++router) {
    if (pooled[router]) intermediates.push_back(router);
  }
}

std::vector<RouterId> Wiring::sources_by_way_of(RouterId intermediate) const {
  std::vector<bool> holds;
  holds.reserve(pools.size());
  for (const std::vector<RouterId>& pool : pools)
    holds.push_back(std::ranges::binary_search(pool, intermediate));
  std::vector<RouterId> routers;
  for (std::uint32_t place = 0; place < sources.size(); ++place) {
    if (holds[pool_of[place]]) routers.push_back(sources[place]);
  }
  return routers;
}

}  // namespace flitwave
