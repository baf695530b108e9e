#include "flitwave/hw/link/credit_counters.hpp"

namespace flitwave {

CreditCounters::CreditCounters(std::span<const FlitCount> depths, const RouterParams& params)
    : vcs_(fixed_array<CreditCounter>(depths.size() * params.vcs)),
      ports_(fixed_array<OutputPort>(depths.size())),
      port_count_(static_cast<Port>(depths.size())),
      vcs_per_port_(static_cast<std::uint16_t>(params.vcs)),
      shared_flits_(params.shared_flits) {
  if (params.shared_flits > 0 || params.moves_whole_packets() || params.wait_for_tail_credit)
    reserved_ = fixed_array<FlitCount>(depths.size() * params.vcs);
  if (params.wait_for_tail_credit) draining_ = fixed_array<VcMask>(depths.size());
  for (Port port = 0; port < ports(); ++port) ports_[port].depth = depths[port];
  report_every_credit(false);
  reset();
}

void CreditCounters::report_every_credit(bool every) {
  for (Port port = 0; port < ports(); ++port) {
    for (CreditCounter& each : output_vcs(port))
      each.fast_count_limit_ = simple() && !every ? ports_[port].depth : 0;
  }
}

bool CreditCounters::reserve(Port port, Vc vc, FlitCount flits) {
  if (room(port, vc) < flits) return false;
  for (FlitCount flit = 0; flit < flits; ++flit) take_credit(port, vc);
  reserved_[index_of(port, vc)] = flits;
  return true;
}

bool CreditCounters::receive(Port port, Vc vc) {
  if (vc >= vcs_per_port_ || unreturned(port, vc) == 0) return false;
  if (counter(port, vc).credits_++ < 0) ++ports_[port].shared_free;
  if (draining_ && unreturned(port, vc) == 0) {
    ports_[port].free |= draining_[port] & bit(vc);
    draining_[port] &= ~bit(vc);
  }
  return true;
}

void CreditCounters::reset() {
  for (Port port = 0; port < ports(); ++port) {
    OutputPort& output = ports_[port];
    output.free = bit_range(0, vcs_per_port_);
    output.shared_free = output.depth == 0 ? 0U : shared_flits_;
    output.downstream.clear_count();
    for (CreditCounter& each : output_vcs(port)) each.credits_ = static_cast<std::int32_t>(output.depth);
  }
  if (reserved_) std::fill_n(reserved_.get(), index_of(ports(), 0), 0);
  if (draining_) std::fill_n(draining_.get(), ports(), 0);
}

/// One of the VC's own, or else one from the shared pool.
void CreditCounters::take_credit(Port port, Vc vc) {
  if (counter(port, vc).credits_-- > 0) return;
  require(ports_[port].shared_free > 0, Check::credit_underflow, port);
  --ports_[port].shared_free;
}

void CreditCounters::spend_with_options(Port port, Vc vc, bool tail) {
  if (FlitCount& reserved = reserved_[index_of(port, vc)]; reserved > 0) {
    --reserved;
  } else {
    take_credit(port, vc);
  }
  (draining_ ? draining_[port] : ports_[port].free) |= VcMask{tail} << vc;
}

}  // namespace flitwave
