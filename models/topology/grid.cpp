#include "flitwave/models/topology/grid.hpp"

#include <bit>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/models/topology/requirements.hpp"

namespace flitwave {
namespace {

RouterId count_routers(const GridParams& params) {
  std::uint64_t routers = 1;
  for (const DimensionParams& dimension : params.dimensions) {
    if (dimension.size == 0) throw ParameterError("shape", "a dimension needs at least one router");
    routers *= dimension.size;
    require_routers("shape", routers);
  }
  return static_cast<RouterId>(routers);
}

}  // namespace

Grid::Grid(const GridParams& params, std::uint32_t (*groups_for)(std::uint32_t))
    : terminals_per_router_(params.terminals_per_router), terminal_delay_(params.terminal_delay) {
  positions_.resize(count_routers(params));
  require_delay("terminal_delay", terminal_delay_);
  if (terminals_per_router_ == 0) throw ParameterError("terminals_per_router", "a router needs a terminal");

  std::uint64_t ports = terminals_per_router_;
  RouterId stride = 1;
  unsigned shift = 0;
  for (const DimensionParams& given : params.dimensions) {
    require_delay("link_delay", given.link_delay);
    if (given.links_per_pair == 0) throw ParameterError("links_per_pair", "neighbours need a link");
    const auto first_port = static_cast<Port>(ports);
    const auto width = static_cast<unsigned>(std::bit_width(given.size - 1));
    ports += std::uint64_t{groups_for(given.size)} * given.links_per_pair;
    std::fill_n(dimension_of_bit_.begin() + shift, width, dimensions_.size());
    dimensions_.push_back({.size = given.size,
                           .stride = stride,
                           .delay = given.link_delay,
                           .first_port = first_port,
                           .end_port = static_cast<Port>(ports),
                           .links = static_cast<std::uint16_t>(given.links_per_pair),
                           .shift = static_cast<std::uint8_t>(shift),
                           .mask = static_cast<std::uint32_t>(bit_range(0, width))});
    for (RouterId router = stride; router < stride * given.size; ++router)
      positions_[router] = positions_[router - stride] + bit(shift);
    stride *= given.size;
    shift += width;
  }
  require_ports("shape", ports, terminals_per_router_);
  ports_ = static_cast<Port>(ports);
}

Wire Grid::output(Address from) const {
  if (from.port < terminals_per_router_) {
    const TerminalId terminal = from.router * terminals_per_router_ + from.port;
    return {.kind = Wire::Kind::terminal, .to = {}, .terminal = terminal, .delay = terminal_delay(terminal)};
  }
  const Dimension& dimension = dimension_of(from.port);
  const unsigned group = (from.port - dimension.first_port) / dimension.links;
  const unsigned parallel = (from.port - dimension.first_port) % dimension.links;
  const Neighbour other = neighbour(dimension, coordinate(from.router, dimension), group);
  if (!other.exists) return {};
  const Hop hop = hop_over(from.router, dimension, group, other.coordinate);
  const auto input =
      static_cast<Port>(dimension.first_port + other.return_group * dimension.links + parallel);
  return {.kind = Wire::Kind::router,
          .to = {hop.next, input},
          .delay = hop.delay,
          .tier = static_cast<Tier>(&dimension - dimensions_.data())};
}

Address Grid::injection(TerminalId terminal) const {
  return {terminal / terminals_per_router_, static_cast<Port>(terminal % terminals_per_router_)};
}

void Grid::list_nearer_hops(const HopQuery& query, std::vector<Route>& routes) const {
  for (RouterId target = query.target; target != query.here;) {
    list_minimal_routes({query.here, target, query.order}, routes);
    const Dimension& listed = first_difference(query.here, target, query.order);
    target = moved(target, listed, coordinate(query.here, listed));
  }
}

void Grid::set_link_delay(RouterId a, RouterId b, Delay delay) {
  require_delay("delay", delay);
  bool linked = false;
  for (Port port = 0; a < routers() && port < ports_; ++port) {
    const Wire wire = output({a, port});
    linked = linked || (wire.to_router() && wire.to.router == b);
  }
  if (!linked) refuse_unlinked("between", a, b);
  if (!delay_overrides_.emplace(pair_key(a, b), delay).second) refuse_second_delay(a, b);
}

void Grid::set_terminal_delay(TerminalId terminal, Delay delay) {
  require_delay("terminal_delay", delay);
  terminal_delays_.resize(terminals(), terminal_delay_);
  terminal_delays_.at(terminal) = delay;
}

Delay Grid::delay_between(RouterId a, RouterId b, const Dimension& dimension) const {
  const auto found = delay_overrides_.find(pair_key(a, b));
  return found == delay_overrides_.end() ? dimension.delay : found->second;
}

std::string Grid::shape_text() const {
  std::vector<std::uint32_t> sizes(dimensions_.size());
  std::ranges::transform(dimensions_, sizes.begin(), &Dimension::size);
  return fmt::format("{}", fmt::join(sizes, "x"));
}

}  // namespace flitwave
