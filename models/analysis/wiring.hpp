// A topology's ports and terminals, tabulated in the shape that the analyses walk.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "flitwave/models/topology/topology.hpp"

namespace flitwave {

/// An output port, in a numbering of all routers' ports.
using Channel = std::uint32_t;
inline constexpr Channel kNoChannel = std::numeric_limits<Channel>::max();

struct Wiring {
  explicit Wiring(const Topology& topology);

  RouterId routers() const { return static_cast<RouterId>(receivers.size()); }
  Channel channels() const { return first_channel.back(); }
  Channel channel(Address from) const { return first_channel[from.router] + from.port; }
  RouterId source_router(TerminalId terminal) const { return sources[source_of[terminal]]; }

  Address address(Channel of) const {
    const auto after = std::ranges::upper_bound(first_channel, of);
    return {static_cast<RouterId>(after - first_channel.begin() - 1), static_cast<Port>(of - *(after - 1))};
  }

  /// The routers of `sources` whose packets may go by way of this intermediate.
  std::vector<RouterId> sources_by_way_of(RouterId intermediate) const;

  std::vector<Channel> first_channel{0};           // per router
  std::vector<Address> far_end;                    // per channel; at kNoRouter unless it leads to a router
  std::vector<RouterId> sources;                   // the routers that terminals send into
  std::vector<std::uint32_t> place_of_source;      // per router, its index in `sources` if it has one
  std::vector<Port> injection_port;                // per router, of one of its terminals
  std::vector<std::uint32_t> source_of;            // per terminal, its router's index in `sources`
  std::vector<RouterId> destinations;              // the routers that deliver to terminals
  std::vector<std::vector<TerminalId>> receivers;  // per router
  std::vector<std::vector<RouterId>> pools;        // the distinct lists of intermediates
  std::vector<std::uint32_t> pool_of;              // per entry of `sources`, its index in `pools`
  std::vector<RouterId> intermediates;             // the routers that are in any pool

 private:
  void pool_intermediates(const Topology& topology);
};

}  // namespace flitwave
