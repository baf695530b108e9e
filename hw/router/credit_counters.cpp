#include "flitwave/hw/router/credit_counters.hpp"

namespace flitwave {

CreditCounters::CreditCounters(std::span<const FlitCount> depths, const RouterParams& params)
    : vcs_(fixed_array<OutputVc>(depths.size() * params.vcs)),
      ports_(fixed_array<OutputPort>(depths.size())),
      port_count_(static_cast<Port>(depths.size())),
      vcs_per_port_(static_cast<std::uint16_t>(params.vcs)),
      shared_flits_(params.shared_flits) {
  if (params.shared_flits > 0 || params.moves_whole_packets() || params.wait_for_tail_credit)
    promised_ = fixed_array<FlitCount>(depths.size() * params.vcs);
  if (params.wait_for_tail_credit) draining_ = fixed_array<VcMask>(depths.size());
  for (Port port = 0; port < ports(); ++port) ports_[port].depth = depths[port];
  hear_of_all(false);
  reset();
}

void CreditCounters::hear_of_all(bool all) {
  for (Port port = 0; port < ports(); ++port) {
    for (OutputVc& each : output_vcs(port)) each.plain_below = plain() && !all ? ports_[port].depth : 0;
  }
}

[[gnu::noinline]] void CreditCounters::promise(Port port, Vc vc, FlitCount flits) {
  for (FlitCount flit = 0; flit < flits; ++flit) spend(port, vc);
  promised_[index_of(port, vc)] = flits;
}

bool CreditCounters::receive(Port port, Vc vc) {
  if (vc >= vcs_per_port_ || unreturned(port, vc) == 0) return false;
  if (output_vc(port, vc).credits++ < 0) ++ports_[port].shared_free;
  if (draining_ && unreturned(port, vc) == 0) {
    ports_[port].free |= draining_[port] & bit(vc);
    draining_[port] &= ~bit(vc);
  }
  return true;
}

void CreditCounters::reset() {
  for (Port port = 0; port < ports(); ++port) {
    const FlitCount depth = ports_[port].depth;
    ports_[port] = {
        .free = bit_range(0, vcs_per_port_), .depth = depth, .shared_free = depth == 0 ? 0U : shared_flits_};
    for (OutputVc& each : output_vcs(port)) {
      each.credits = static_cast<std::int32_t>(depth);
      each.flits_sent = 0;
    }
  }
  if (promised_) std::fill_n(promised_.get(), index_of(ports(), 0), 0);
  if (draining_) std::fill_n(draining_.get(), ports(), 0);
}

void CreditCounters::spend(Port port, Vc vc) {
  if (output_vc(port, vc).credits-- > 0) return;
  require(ports_[port].shared_free > 0, Check::credit_underflow, port);
  --ports_[port].shared_free;
}

[[gnu::noinline]] void CreditCounters::send_by_other_rules(Port port, Vc vc, bool tail) {
  if (FlitCount& promised = promised_[index_of(port, vc)]; promised > 0) {
    --promised;
  } else {
    spend(port, vc);
  }
  (draining_ ? draining_[port] : ports_[port].free) |= VcMask{tail} << vc;
}

}  // namespace flitwave
