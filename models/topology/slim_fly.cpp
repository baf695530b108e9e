#include "flitwave/models/topology/slim_fly.hpp"

#include <fmt/format.h>

#include "flitwave/models/topology/requirements.hpp"

namespace flitwave {
namespace {

/// The powers 0 .. q-2 of the least primitive root. There is one only if q is prime.
std::vector<unsigned> primitive_powers(unsigned q) {
  for (unsigned root = 2; root < q; ++root) {
    std::vector<unsigned> powers{1};
    while (powers.size() < q && powers.back() * root % q != 1) powers.push_back(powers.back() * root % q);
    if (powers.size() == q - 1) return powers;
  }
  throw ParameterError("q", fmt::format("expected an odd prime, such as 5, 7, 11 or 13, found {}", q));
}

/// Side 0 steps by the even powers in the first half, side 1 by the odd ones that follow them, either way.
std::array<std::vector<bool>, 2> steps_of_sides(unsigned q) {
  const std::vector<unsigned> powers = primitive_powers(q);
  std::array<std::vector<bool>, 2> is_step{std::vector<bool>(q), std::vector<bool>(q)};
  for (unsigned side = 0; side < 2; ++side) {
    for (unsigned exponent = 0; exponent < (q - 1) / 2; exponent += 2)
      is_step[side][powers[exponent + side]] = is_step[side][q - powers[exponent + side]] = true;
  }
  return is_step;
}

Network slim_fly_network(const SlimFlyParams& params) {
  const unsigned q = params.q;
  require_routers("q", 2 * std::uint64_t{q} * q);
  const std::array<std::vector<bool>, 2> is_step = steps_of_sides(q);
  require_ports("q", params.terminals.per_router + q + (q + 1) / 4 * 2, params.terminals.per_router);
  const unsigned half = q * q;
  Network network(2 * half);
  network.attach_to_all(params.terminals);
  for (RouterId a = 0; a < network.routers(); ++a) {
    for (RouterId b = a + 1; b % q != 0; ++b) {
      if (is_step[a / half][b - a]) network.join(a, b, params.link_delay);
    }
    for (unsigned m = 0; a < half && m < q; ++m)
      network.join(a, half + m * q + (a + half - m * (a / q)) % q, params.link_delay);
  }
  return network;
}

}  // namespace

SlimFly::SlimFly(const SlimFlyParams& params)
    : WiredTopology(slim_fly_network(params)), params_(params), is_step_(steps_of_sides(params.q)) {}

bool SlimFly::adjacent(RouterId a, RouterId b) const {
  if (a > b) std::swap(a, b);
  const unsigned q = params_.q;
  const unsigned half = q * q;
  if (a / q == b / q) return is_step_[a / half][b - a];
  return a < half && b >= half && a % q == ((b - half) / q * (a / q) + b) % q;
}

std::string SlimFly::description() const { return fmt::format("Slim Fly with q = {}", params_.q); }

void SlimFly::list_exits(const HopQuery& query, Exits& exits) const {
  const bool last_hop = adjacent(query.here, query.target);
  const ClassMask lanes = !last_hop ? 0b01 : query.lane == kNoClass ? 0b11 : 0b10;
  for (auto port = static_cast<Port>(params_.terminals.per_router); port < ports(query.here); ++port) {
    const RouterId next = output({query.here, port}).to.router;
    if (last_hop ? next == query.target : adjacent(next, query.target)) exits.add(port, lanes);
  }
}

}  // namespace flitwave
