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

}  // namespace

SlimFly::Adjacency::Adjacency(const SlimFlyParams& params) : q_(params.q) {
  require_routers("q", 2 * std::uint64_t{q_} * q_);
  const std::vector<unsigned> powers = primitive_powers(q_);
  require_ports("q", params.terminals.per_router + q_ + (q_ + 1) / 4 * 2, params.terminals.per_router);
  // Side 0 steps by the even powers in the first half, side 1 by the odd ones that follow them, either way.
  for (unsigned side = 0; side < 2; ++side) {
    is_step_[side].resize(q_);
    for (unsigned exponent = 0; exponent < (q_ - 1) / 2; exponent += 2)
      is_step_[side][powers[exponent + side]] = is_step_[side][q_ - powers[exponent + side]] = true;
  }
}

bool SlimFly::Adjacency::operator()(RouterId a, RouterId b) const {
  if (a > b) std::swap(a, b);
  const unsigned half = q_ * q_;
  if (a / q_ == b / q_) return is_step_[a / half][b - a];
  return a < half && b >= half && a % q_ == ((b - half) / q_ * (a / q_) + b) % q_;
}

Network SlimFly::Adjacency::network(const SlimFlyParams& params) const {
  const unsigned half = q_ * q_;
  Network network(2 * half);
  network.attach_to_all(params.terminals);
  for (RouterId a = 0; a < network.routers(); ++a) {
    for (RouterId b = a + 1; b % q_ != 0; ++b) {
      if ((*this)(a, b)) network.join(a, b, params.link_delay);
    }
    for (unsigned m = 0; a < half && m < q_; ++m)
      network.join(a, half + m * q_ + (a + half - m * (a / q_)) % q_, params.link_delay);
  }
  return network;
}

SlimFly::SlimFly(const SlimFlyParams& params) : SlimFly(params, Adjacency(params)) {}

SlimFly::SlimFly(const SlimFlyParams& params, const Adjacency& adjacent)
    : WiredTopology(adjacent.network(params)), params_(params), adjacent_(adjacent) {}

std::string SlimFly::description() const { return fmt::format("Slim Fly with q = {}", params_.q); }

void SlimFly::list_exits(const HopQuery& query, Exits& exits) const {
  const bool last_hop = adjacent_(query.here, query.target);
  const ClassMask lanes = !last_hop ? 0b01 : query.lane == kNoClass ? 0b11 : 0b10;
  for (auto port = static_cast<Port>(params_.terminals.per_router); port < ports(query.here); ++port) {
    const RouterId next = output({query.here, port}).to.router;
    if (last_hop ? next == query.target : adjacent_(next, query.target)) exits.add(port, lanes);
  }
}

}  // namespace flitwave
