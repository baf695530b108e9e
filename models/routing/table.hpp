// Routing by the user's own table, which gives each router one next hop towards each destination.
#pragma once

#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/routing/routing.hpp"

namespace flitwave {

class NextHops {
 public:
  struct Entry {
    RouterId next = kNoRouter;  // a neighbour; kNoRouter if the table has no entry
    VcClass vc_class = 0;
  };

  explicit NextHops(RouterId routers) : routers_(routers), entries_(std::size_t{routers} * routers) {}

  RouterId routers() const { return routers_; }
  std::size_t index_of(RouterId router, RouterId destination) const {
    return std::size_t{router} * routers_ + destination;
  }
  Entry& at(RouterId router, RouterId destination) { return entries_[index_of(router, destination)]; }
  const Entry& at(RouterId router, RouterId destination) const {
    return entries_[index_of(router, destination)];
  }

 private:
  RouterId routers_;
  std::vector<Entry> entries_;
};

/// A fault in one entry of a table, so that a reader can point at where it was written.
struct NextHopError : ParameterError {
  NextHopError(RouterId of, RouterId towards, const std::string& cause)
      : ParameterError("next_hops", cause), router(of), destination(towards) {}

  RouterId router;
  RouterId destination;
};

/// The table must have the topology's routers. Throws NextHopError unless it leads from every terminal to
/// every other that the topology can reach. `dependency_cycle` tells whether it can deadlock.
std::unique_ptr<Routing> make_table_routing(const std::shared_ptr<const Topology>& topology,
                                            const RoutingParams& params, const NextHops& table);

}  // namespace flitwave
