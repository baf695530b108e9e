#include "flitwave/hw/router/credit_counters.hpp"

namespace flitwave {

CreditCounters::CreditCounters(std::span<const FlitCount> depths, const RouterParams& params)
    : vcs_(depths.size() * params.vcs),
      ports_(depths.size()),
      vcs_per_port_(static_cast<std::uint16_t>(params.vcs)),
      wait_for_tail_credit_(params.wait_for_tail_credit),
      shared_flits_(params.shared_flits) {
  for (Port port = 0; port < ports(); ++port) ports_[port].depth = depths[port];
  reset();
}

void CreditCounters::reset() {
  for (Port port = 0; port < ports(); ++port) {
    const FlitCount depth = ports_[port].depth;
    ports_[port] = {
        .free = bit_range(0, vcs_per_port_), .depth = depth, .shared_free = depth == 0 ? 0 : shared_flits_};
    std::fill_n(&at(port, 0), vcs_per_port_, OutputVc{.credits = static_cast<std::int32_t>(depth)});
  }
}

}  // namespace flitwave
