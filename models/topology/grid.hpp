// The base class of topologies whose routers have coordinates.
//
// Router id = x0 + k0 * (x1 + k1 * (...)). A router's first ports lead to its terminals; the ports of
// dimension 0, 1, ... follow.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "flitwave/models/core/bits.hpp"
#include "flitwave/models/topology/topology.hpp"

namespace flitwave {

struct DimensionParams {
  std::uint32_t size = 2;
  std::uint32_t links_per_pair = 1;
  Delay link_delay = 1;
};

struct GridParams {
  std::vector<DimensionParams> dimensions;  // if empty, there is a single router
  std::uint32_t terminals_per_router = 1;
  Delay terminal_delay = 1;
};

class Grid : public Topology {
 public:
  struct Dimension {
    std::uint32_t size;
    RouterId stride;
    Delay delay;
    Port first_port;
    Port end_port;
    std::uint16_t links;
    std::uint8_t shift;  // of this coordinate in a packed position
    std::uint32_t mask;
  };

  RouterId routers() const final { return static_cast<RouterId>(positions_.size()); }
  TerminalId terminals() const final { return routers() * terminals_per_router_; }
  Port ports(RouterId /*router*/) const final { return ports_; }
  Wire output(Address from) const final;
  Address injection(TerminalId terminal) const final;
  Address ejection(TerminalId terminal) const final { return injection(terminal); }
  Delay terminal_delay(TerminalId terminal) const final {
    return terminal_delays_.empty() ? terminal_delay_ : terminal_delays_[terminal];
  }
  unsigned tiers() const final { return std::max<unsigned>(dimensions_.size(), 1); }

  void list_nearer_hops(const HopQuery& query, std::vector<Route>& routes) const final;

  /// Gives every link between two neighbours, in both directions, its own delay.
  void set_link_delay(RouterId a, RouterId b, Delay delay);
  void set_terminal_delay(TerminalId terminal, Delay delay);

  std::span<const Dimension> dimensions() const { return dimensions_; }
  std::uint32_t terminals_per_router() const { return terminals_per_router_; }

  std::uint32_t coordinate(RouterId router, const Dimension& dimension) const {
    return static_cast<std::uint32_t>(positions_[router] >> dimension.shift) & dimension.mask;
  }

  /// The dimension that a port runs along. The port must lead to a router.
  const Dimension& dimension_of(Port port) const {
    return *std::ranges::upper_bound(dimensions_, port, {}, &Dimension::end_port);
  }

  /// The router that differs from `router` only in having coordinate `to` in this dimension.
  RouterId moved(RouterId router, const Dimension& dimension, std::uint32_t to) const {
    return router + (to - coordinate(router, dimension)) * dimension.stride;
  }

  /// The dimension that dimension-order routing corrects next, between two different routers.
  const Dimension& first_difference(RouterId a, RouterId b, DimensionOrder order) const {
    const std::uint64_t difference = positions_[a] ^ positions_[b];
    const unsigned at = order == DimensionOrder::low_first ? lowest_bit(difference) : highest_bit(difference);
    return dimensions_[dimension_of_bit_[at]];
  }

 protected:
  /// A router's ports in one dimension form groups of parallel links, one group per neighbour.
  struct Neighbour {
    bool exists;
    std::uint32_t coordinate;
    unsigned return_group;  // the neighbour's group that faces back
  };

  /// The groups of a dimension that is a line or a ring.
  static constexpr unsigned kUp = 0;
  static constexpr unsigned kDown = 1;
  static std::uint32_t up_and_down(std::uint32_t size) { return size > 1 ? 2 : 0; }

  /// `groups_for` gives the number of groups in a dimension of a given size.
  Grid(const GridParams& params, std::uint32_t (*groups_for)(std::uint32_t size));

  virtual Neighbour neighbour(const Dimension& dimension, std::uint32_t from, unsigned group) const = 0;

  Hop hop_over(RouterId here, const Dimension& dimension, unsigned group, std::uint32_t to) const {
    const RouterId next = moved(here, dimension, to);
    return {.next = next,
            .delay = delay_overrides_.empty() ? dimension.delay : delay_between(here, next, dimension),
            .port = static_cast<Port>(dimension.first_port + group * dimension.links),
            .links = dimension.links};
  }

  /// Such as "4x4".
  std::string shape_text() const;

 private:
  Delay delay_between(RouterId a, RouterId b, const Dimension& dimension) const;

  std::vector<Dimension> dimensions_;
  std::vector<std::uint64_t> positions_;  // coordinates in bit fields, so that routing never divides
  std::array<std::uint32_t, 64> dimension_of_bit_{};
  std::unordered_map<std::uint64_t, Delay> delay_overrides_;
  std::uint32_t terminals_per_router_;
  Delay terminal_delay_;
  std::vector<Delay> terminal_delays_;  // empty unless some differ from that
  Port ports_ = 0;
};

}  // namespace flitwave
