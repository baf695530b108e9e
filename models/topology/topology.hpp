// What every topology tells the hardware and the analysis: its wiring and its shortest paths.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "flitwave/models/core/bits.hpp"
#include "flitwave/models/core/named.hpp"
#include "flitwave/models/core/types.hpp"

namespace flitwave {

/// The ids first .. end-1, of routers, terminals or anything else.
inline std::vector<std::uint32_t> id_range(std::uint32_t first, std::size_t end) {
  std::vector<std::uint32_t> ids(end - first);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

/// Where an output port leads.
struct Wire {
  enum class Kind : std::uint8_t { unconnected, router, terminal };

  Kind kind = Kind::unconnected;
  Address to;               // the input port, if it leads to a router
  TerminalId terminal = 0;  // if it leads to a terminal
  Delay delay = 0;
  Tier tier = 0;  // if it leads to a router

  bool to_router() const { return kind == Kind::router; }
};

enum class DimensionOrder : std::uint8_t { high_first, low_first };
inline constexpr std::array<Named<DimensionOrder>, 2> kDimensionOrders{
    {{"high_first", DimensionOrder::high_first}, {"low_first", DimensionOrder::low_first}}};

/// A step to a neighbouring router, over any of the parallel links on ports port .. port+links-1.
struct Hop {
  RouterId next = 0;
  Delay delay = 0;
  Port port = 0;
  std::uint16_t links = 1;
  VcClass lane = 0;           // see Topology::lanes
  std::uint16_t choices = 1;  // how many minimal hops there are, this one included
};

struct HopQuery {
  RouterId here = 0;
  RouterId target = 0;  // never `here`
  DimensionOrder order = DimensionOrder::high_first;
  Port input = 0;
  VcClass lane = kNoClass;  // the lane of arrival on `input`; kNoClass where the path starts
};

struct Route {
  Hop hop;
  ClassMask classes = 0;   // the packet may take a VC of any of these
  bool detour = false;     // the hop leaves every shortest path to the target
  std::uint32_t lots = 1;  // where routes are drawn at random, each has a chance in proportion to this
};

inline std::uint32_t total_lots(std::span<const Route> routes) {
  std::uint32_t lots = 0;
  for (const Route& route : routes) lots += route.lots;
  return lots;
}

/// What sets a topology's paths apart from those of a plain direct network.
struct PathTraits {
  bool severed = false;      // faults have cut some terminals off from others; see Topology::reaches
  bool one_pass = false;     // a packet cannot set out again from an intermediate
  bool by_room = false;      // the least congested of the equally short hops is taken, not a random one
  bool by_arrival = false;   // the hops on offer, and not only their lanes, depend on how the packet arrived
  bool fixed_lanes = false;  // a lane is one VC, and a packet leaves for its terminal in that of its last hop
};

class Topology {
 public:
  Topology() = default;
  Topology(const Topology&) = delete;
  Topology& operator=(const Topology&) = delete;
  virtual ~Topology() = default;

  /// A phrase such as "4x4 HyperX".
  virtual std::string description() const = 0;

  virtual RouterId routers() const = 0;
  virtual TerminalId terminals() const = 0;
  virtual Port ports(RouterId router) const = 0;
  virtual Wire output(Address from) const = 0;

  /// The input port that a terminal sends into, and the output port that it receives from.
  virtual Address injection(TerminalId terminal) const = 0;
  virtual Address ejection(TerminalId terminal) const = 0;
  virtual Delay terminal_delay(TerminalId terminal) const = 0;

  /// The most router-to-router links on any shortest path between terminals.
  virtual unsigned diameter() const = 0;

  /// The most links on any leg of a route: between terminals, or to or from an intermediate.
  virtual unsigned longest_leg() const { return diameter(); }

  /// How many tiers the links between routers fall into.
  virtual unsigned tiers() const { return 1; }

  virtual PathTraits path_traits() const { return {}; }

  /// Whether minimal_hop leads from one router to another that has terminals or is an intermediate.
  virtual bool reaches(RouterId /*from*/, RouterId /*to*/) const { return true; }

  /// The possible intermediates of a packet from `source`, in rising order; empty means every router. Sources
  /// with the same intermediates get the same span.
  virtual std::span<const RouterId> intermediates(RouterId /*source*/) const { return {}; }

  /// How many lanes there are: the VC classes that one shortest path needs to be free of deadlock.
  virtual VcClass lanes() const { return 1; }

  /// The next hop of a minimal route. `choice` picks among the Hop::choices that there are.
  virtual Hop minimal_hop(const HopQuery& query, unsigned choice) const = 0;

  /// Appends each equally short next hop, with the lanes that are open on it as its classes.
  virtual void list_minimal_routes(const HopQuery& query, std::vector<Route>& routes) const {
    list_in_own_lanes(*this, query, routes);
  }

  /// Appends the hops that bring a packet nearer to its target, the topology's own first. On a grid those are
  /// the hops of every dimension that still differs, in dimension order. Their lanes mean nothing.
  virtual void list_nearer_hops(const HopQuery& query, std::vector<Route>& routes) const {
    list_minimal_routes(query, routes);
  }

  /// The most ports that a router has.
  Port radix() const {
    Port most = 0;
    for (RouterId router = 0; router < routers(); ++router) most = std::max(most, ports(router));
    return most;
  }

  std::size_t total_ports() const {
    std::size_t total = 0;
    for (RouterId router = 0; router < routers(); ++router) total += ports(router);
    return total;
  }

  /// Calls visit(Address from, const Wire&) for each router-to-router link, once per direction.
  template <class Visit>
  void for_each_link(Visit visit) const {
    for (RouterId router = 0; router < routers(); ++router) {
      for (Port port = 0; port < ports(router); ++port) {
        const Wire wire = output({router, port});
        if (wire.to_router()) visit(Address{router, port}, wire);
      }
    }
  }

 protected:
  /// Lists each minimal_hop in its own lane. A final class passes itself, to avoid virtual calls.
  template <class Kind>
  static void list_in_own_lanes(const Kind& topology, const HopQuery& query, std::vector<Route>& routes) {
    for (unsigned choice = 0, choices = 1; choice < choices; ++choice) {
      const Hop hop = topology.minimal_hop(query, choice);
      routes.push_back({hop, bit(hop.lane)});
      if (choice == 0) choices = hop.choices;
    }
  }
};

}  // namespace flitwave
