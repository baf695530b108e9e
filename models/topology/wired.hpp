// The base class of topologies that store their wiring in a Network. Each says only by which ports a
// packet may leave a router.
#pragma once

#include <array>
#include <utility>

#include "flitwave/models/topology/network.hpp"

namespace flitwave {

/// The ways on from a router: each is a run of parallel links, with the lanes that are open on it.
class Exits {
 public:
  struct Exit {
    Port port;
    std::uint16_t links;
    ClassMask lanes;
  };

  void add(unsigned port, ClassMask lanes = 1, unsigned links = 1) {
    exits_[count_++] = {static_cast<Port>(port), static_cast<std::uint16_t>(links), lanes};
  }

  std::span<const Exit> all() const { return {exits_.data(), count_}; }

 private:
  std::array<Exit, kMaxPorts> exits_;  // not initialised, because every hop builds an Exits
  std::size_t count_ = 0;
};

class WiredTopology : public Topology {
 public:
  RouterId routers() const final { return network_.routers(); }
  TerminalId terminals() const final { return static_cast<TerminalId>(network_.terminals().size()); }
  Port ports(RouterId router) const final { return network_.ports(router); }
  Wire output(Address from) const final { return network_.output(from); }
  Address injection(TerminalId terminal) const final { return network_.terminals()[terminal].injection; }
  Address ejection(TerminalId terminal) const final { return network_.terminals()[terminal].ejection; }
  Delay terminal_delay(TerminalId terminal) const final { return network_.terminals()[terminal].delay; }
  unsigned tiers() const final { return network_.tiers(); }

  Hop minimal_hop(const HopQuery& query, unsigned choice) const final;
  void list_minimal_routes(const HopQuery& query, std::vector<Route>& routes) const final;

  /// Not for a topology with tables, whose routes depend on its delays: set those in its Network.
  void set_link_delay(RouterId a, RouterId b, Delay delay) { network_.set_link_delay(a, b, delay); }
  void set_terminal_delay(TerminalId terminal, Delay delay) { network_.set_terminal_delay(terminal, delay); }

 protected:
  explicit WiredTopology(Network network) : network_(std::move(network)) {}

  /// Adds the exits that lie on a shortest path: at least one.
  virtual void list_exits(const HopQuery& query, Exits& exits) const = 0;

  const Network& network() const { return network_; }

 private:
  Hop hop_by(RouterId here, const Exits& exits, std::size_t choice) const;

  Network network_;
};

}  // namespace flitwave
