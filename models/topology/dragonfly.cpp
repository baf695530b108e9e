#include "flitwave/models/topology/dragonfly.hpp"

#include <fmt/format.h>

#include "flitwave/models/topology/arcs.hpp"
#include "flitwave/models/topology/requirements.hpp"

namespace flitwave {
namespace {

unsigned global_port(const DragonflyParams& params, unsigned link) {
  return params.terminals.per_router + params.routers_per_group - 1 + link % params.global_links;
}

/// The lowest-numbered global link from one group to another. Every (groups - 1)th after it leads there too.
unsigned first_link_to(const DragonflyParams& params, unsigned group, unsigned target) {
  if (params.wiring == GlobalWiring::absolute) return target < group ? target : target - 1;
  const unsigned ahead = (target + params.groups - group) % params.groups;
  if (params.wiring == GlobalWiring::relative) return ahead - 1;
  const unsigned behind = params.groups - ahead;
  return ahead <= behind ? 2 * ahead - 2 : 2 * behind - 1;
}

Network dragonfly_network(const DragonflyParams& params) {
  const unsigned size = params.routers_per_group;
  const unsigned terminals = params.terminals.per_router;
  require_ports("routers_per_group", std::uint64_t{terminals} + size - 1 + params.global_links, terminals);
  if (params.groups < 2 || params.groups > params.most_groups()) {
    throw ParameterError("groups",
                         fmt::format("a group's {} global links can join 2 to {} groups, not {}",
                                     size * params.global_links, params.most_groups(), params.groups));
  }
  require_routers("groups", std::uint64_t{size} * params.groups);

  Network network(size * params.groups);
  network.attach_to_all(params.terminals);
  for (RouterId a = 0; a < network.routers(); ++a) {
    for (RouterId b = a + 1; b % size != 0; ++b) network.join(a, b, params.local_delay);
  }
  const auto end_of = [&](unsigned group, unsigned link) {
    return Address{group * size + link / params.global_links, static_cast<Port>(global_port(params, link))};
  };
  constexpr Tier kGlobal = 1;
  for (unsigned group = 0; group < params.groups; ++group) {
    for (unsigned other = 0; other < params.groups; ++other) {
      if (other == group) continue;
      for (unsigned round = 0; round < global_links_in_use(params); round += params.groups - 1) {
        network.connect(end_of(group, round + first_link_to(params, group, other)),
                        end_of(other, round + first_link_to(params, other, group)), params.global_delay,
                        kGlobal);
      }
    }
  }
  return network;
}

/// Finds the diameter by search, as two global hops can beat a minimal path. Unless the wiring is absolute,
/// all groups are alike.
unsigned find_diameter(const Topology& topology, const DragonflyParams& params) {
  const Arcs arcs(topology);
  const RouterId searched =
      params.wiring == GlobalWiring::absolute ? topology.routers() : params.routers_per_group;
  unsigned farthest = 0;
  for (RouterId router = 0; router < searched && farthest < 3; ++router)
    farthest = std::max(farthest, Distances(arcs, router).farthest());
  return farthest;
}

}  // namespace

unsigned global_links_in_use(const DragonflyParams& params) {
  const unsigned all = params.routers_per_group * params.global_links;
  return all - all % (params.groups - 1);
}

Dragonfly::Dragonfly(const DragonflyParams& params)
    : WiredTopology(dragonfly_network(params)), params_(params), diameter_(find_diameter(*this, params)) {}

std::string Dragonfly::description() const {
  return fmt::format("dragonfly with {} groups of {}", params_.groups, params_.routers_per_group);
}

void Dragonfly::list_exits(const HopQuery& query, Exits& exits) const {
  const unsigned size = params_.routers_per_group;
  const unsigned index = query.here % size;
  const auto local_port = [&](unsigned to) {
    return params_.terminals.per_router + (to < index ? to : to - 1);
  };
  const ClassMask starting_lanes = params_.fixed_lanes ? 0b01 : 0b11;
  if (query.target / size == query.here / size)
    return exits.add(local_port(query.target % size), query.lane == kNoClass ? starting_lanes : 0b10);

  const unsigned first = first_link_to(params_, query.here / size, query.target / size);
  const unsigned others = params_.groups - 1;
  const unsigned end = global_links_in_use(params_);
  const ClassMask global_lanes = bit_range(params_.fixed_lanes ? lanes() - 1 : 0, lanes());
  for (unsigned link = first; link < end; link += others) {
    if (link / params_.global_links == index) exits.add(global_port(params_, link), global_lanes);
  }
  if (!exits.all().empty()) return;
  for (unsigned link = first, previous = size; link < end; link += others) {
    const unsigned gateway = link / params_.global_links;
    if (std::exchange(previous, gateway) != gateway) exits.add(local_port(gateway), 0b01);
  }
}

}  // namespace flitwave
