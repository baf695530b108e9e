// Chooses one of the routes that a routing algorithm lists, and keeps the packet's header up to date.
#pragma once

#include <span>
#include <vector>

#include "flitwave/models/routing/routing.hpp"
#include "flitwave/models/topology/hyperx.hpp"
#include "flitwave/models/topology/mesh.hpp"

namespace flitwave {

/// All that routing may know about a packet.
struct Header {
  Address destination;
  RouterId intermediate = kNoRouter;  // cleared once the packet reaches it
};

/// All that routing may know about load: the flits queued for each of this router's own outputs.
class Congestion {
 public:
  virtual ~Congestion() = default;
  virtual FlitCount flits(Port output) = 0;

  /// The running mean of that, over the last thousand cycles or so.
  virtual double lasting(Port output) { return flits(output); }
};

/// One competitor in an adaptive decision. Congestion, propagation and weight are in cycles.
struct Candidate {
  Route route;
  RouterId intermediate = kNoRouter;
  PathCost path;  // the whole remaining path
  double congestion = 0;
  double weight = 0;
  bool chosen = false;

  bool detour() const { return route.detour || intermediate != kNoRouter; }
};

struct Decision {
  Port port = 0;
  Delay delay = 0;        // of the link to the next router
  ClassMask classes = 0;  // none when the packet leaves for its terminal

  bool ejects() const { return classes == 0; }
};

/// Holds only scratch space, so one selector serves all the routers of a fabric.
class RouteSelector {
 public:
  explicit RouteSelector(const Routing& routing);

  /// `arrival` is the router and input port; `vc_class` is kNoClass for a packet from a terminal.
  Decision select(Header& header, Address arrival, VcClass vc_class, Congestion& congestion, Random& random) {
    return has_one_path() ? only_hop(header.destination, arrival.router)
                          : select_among_routes(header, arrival, vc_class, congestion, random);
  }

  /// Whether every route is a grid's only minimal hop, which needs no list and no choice.
  bool has_one_path() const { return mesh_ != nullptr || hyperx_ != nullptr; }

  Decision only_hop(const Address& destination, RouterId here) const {
    if (destination.router == here) return {.port = destination.port};
    const HopQuery query{here, destination.router, order_};
    const Hop hop = mesh_ != nullptr ? mesh_->minimal_hop(query, 0) : hyperx_->minimal_hop(query, 0);
    return {hop.port, hop.delay, bit(hop.lane)};
  }

  /// The general case of `select`, which serves any routing.
  Decision select_among_routes(Header& header, Address arrival, VcClass vc_class, Congestion& congestion,
                               Random& random);

  /// A hop on the escape VCs. `lane` is kNoClass for a packet that enters them here.
  Decision escape(Address at, RouterId destination, VcClass lane, Congestion& congestion, Random& random);

  /// The routes that competed in the latest decision; empty unless it was made by weight.
  std::span<const Candidate> candidates() const { return candidates_; }

  /// The intermediates that were on offer in that decision, with the random ones last.
  std::span<const RouterId> offers() const { return offers_; }

 private:
  void list_routes(const RouteQuery& query);
  void weigh_routes(const RouteQuery& query, PathCost beyond_target, Congestion& congestion);
  double counted_delay(PathCost path) const;
  void weigh_intermediates(const RouteQuery& direct, Congestion& congestion, Random& random);
  Decision take_lightest(Header& header, Congestion& congestion, Random& random);

  Decision select_with_escape(Header& header, Address arrival, VcClass vc_class, Congestion& congestion,
                              Random& random);
  void weigh_by_lasting_congestion(const RouteQuery& query, PathCost beyond_target, Congestion& congestion,
                                   Random& random);

  const Routing& routing_;
  const Grid* grid_;            // null unless the topology is one
  const Mesh* mesh_ = nullptr;  // at most one of these two is set; see has_one_path
  const HyperX* hyperx_ = nullptr;
  DimensionOrder order_;
  std::vector<Route> routes_;
  std::vector<RouterId> offers_;
  std::vector<Candidate> candidates_;
  double minimal_congestion_ = 0;  // of the busiest minimal route in this decision; see Weight::fading
};

}  // namespace flitwave
