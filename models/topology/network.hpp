// Routers, links and terminals, stored port by port: a topology without its paths.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <unordered_set>
#include <vector>

#include "flitwave/models/topology/topology.hpp"

namespace flitwave {

struct TerminalParams {
  unsigned per_router = 1;  // on each router that has any
  Delay delay = 1;
};

class Network {
 public:
  struct Terminal {
    Address injection;
    Address ejection;
    Delay delay;
  };

  explicit Network(RouterId routers) : routers_(routers) {}
  explicit Network(const Topology& topology);

  /// These four take the next free ports. A network made only with `join` has the same neighbour at input and
  /// output p.
  void attach(RouterId sends_into, RouterId receives_from, const TerminalParams& terminals);
  void attach_to_all(const TerminalParams& terminals);
  void link(RouterId from, RouterId to, Delay delay, Tier tier = 0);
  void join(RouterId a, RouterId b, Delay delay, Tier tier = 0);

  /// Links two given ports, one way.
  void connect(Address from, Address to, Delay delay, Tier tier = 0);

  /// Leaves the link's ports in place, unconnected.
  void cut(Address from) { routers_[from.router].outputs[from.port] = {}; }

  /// Gives every link between two neighbours, in both directions, its own delay.
  void set_link_delay(RouterId a, RouterId b, Delay delay);
  void set_terminal_delay(TerminalId terminal, Delay delay);

  unsigned tiers() const { return tiers_; }
  RouterId routers() const { return static_cast<RouterId>(routers_.size()); }
  std::span<const Terminal> terminals() const { return terminals_; }

  /// A port is an input, an output or both.
  Port ports(RouterId router) const {
    return std::max(routers_[router].inputs, static_cast<Port>(routers_[router].outputs.size()));
  }

  Wire output(Address from) const {
    const std::vector<Wire>& outputs = routers_[from.router].outputs;
    return from.port < outputs.size() ? outputs[from.port] : Wire{};
  }

  /// Whether a link leads from one router to the other.
  bool links(RouterId from, RouterId to) const {
    return std::ranges::any_of(routers_[from].outputs,
                               [to](const Wire& wire) { return wire.to_router() && wire.to.router == to; });
  }

 private:
  struct Router {
    std::vector<Wire> outputs;
    Port inputs = 0;
  };

  Address next_input(RouterId router) const { return {router, routers_[router].inputs}; }
  Address next_output(RouterId router) const {
    return {router, static_cast<Port>(routers_[router].outputs.size())};
  }
  void occupy(Address output, const Wire& wire, Address input);
  void add_terminal(const Terminal& terminal);

  std::vector<Router> routers_;
  std::vector<Terminal> terminals_;
  std::unordered_set<std::uint64_t> overridden_;
  unsigned tiers_ = 1;
};

}  // namespace flitwave
