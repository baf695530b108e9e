#include "flitwave/hw/router/credit_counters.hpp"

namespace flitwave {

CreditCounters::CreditCounters(std::span<const FlitCount> depths, const RouterParams& params)
    : vcs_(fixed_array<OutputVc>(depths.size() * params.vcs)),
      ports_(fixed_array<OutputPort>(depths.size())),
      port_count_(static_cast<Port>(depths.size())),
      vcs_per_port_(static_cast<std::uint16_t>(params.vcs)),
      shared_flits_(static_cast<std::uint16_t>(params.shared_flits)),
      wait_for_tail_credit_(params.wait_for_tail_credit) {
  for (Port port = 0; port < ports(); ++port) ports_[port].depth = depths[port];
  reset();
}

void CreditCounters::reset() {
  for (Port port = 0; port < ports(); ++port) {
    const FlitCount depth = ports_[port].depth;
    ports_[port] = {
        .free = bit_range(0, vcs_per_port_), .depth = depth, .shared_free = depth == 0 ? 0U : shared_flits_};
    std::fill_n(&at(port, 0), vcs_per_port_, OutputVc{.credits = static_cast<std::int32_t>(depth)});
  }
}

}  // namespace flitwave
