#include "flitwave/hw/blocks/switch_allocator.hpp"

#include <algorithm>

namespace flitwave {
namespace {

// A speculative bid's penalty: it loses to its input's other bids for that output, or to all ordinary bids.
constexpr Precedence kAfterOtherVcs = precedence(0, kMaxVcs);
constexpr Precedence kAfterEveryone = precedence(bit(kPriorityBits - 1), 0);

/// Whether the allocator runs once, with one crossbar input per port, and all its grants stand.
bool is_single_pass(const RouterParams& params) {
  return params.allocator_iterations == 1 && params.input_speedup == 1 && !params.speculative &&
         !params.hold_switch;
}

/// Whether two bids may share an input or an output. Ports 64 apart share a bit, which only costs an
/// arbitration.
bool may_contend(std::span<const Crossing> bids) {
  std::uint64_t inputs = 0;
  std::uint64_t outputs = 0;
  std::uint64_t shared = 0;
  for (const Crossing& bid : bids) {
    shared |= (inputs & bit(bid.input % 64)) | (outputs & bit(bid.output % 64));
    inputs |= bit(bid.input % 64);
    outputs |= bit(bid.output % 64);
  }
  return shared != 0;
}

}  // namespace

SwitchAllocator::SwitchAllocator(Port ports, const RouterParams& params, const PacketPool& packets,
                                 Workspace& workspace)
    : workspace_(workspace),
      speedup_(params.crossbar_inputs_per_port()),
      outputs_(ports),
      params_(params),
      packets_(packets) {
  workspace.fit(std::size_t{ports} * params.vcs, std::size_t{ports} * params.vcs);
  if (is_single_pass(params) && params.switch_allocator.input_first &&
      params.arbiter == ArbiterKind::round_robin) {
    matcher_ = RoundRobinMatcher(ports);
    streams_bids_ = true;
    return;
  }
  allocator_ = params.switch_allocator.make(
      {ports * speedup_, ports, params.arbiter, params.allocator_iterations}, workspace.allocator);
  if (is_single_pass(params)) pointers_ = allocator_->pointers();
  first_vc_ = fixed_array<std::uint8_t>(std::size_t{ports} * speedup_ * ports);
  if (params.hold_switch) hold_ = std::make_unique<SwitchHold>(ports * speedup_, ports);
}

void SwitchAllocator::record_bids(bool record) {
  recording_ = record;
  streams_bids_ = !allocator_ && !record;
}

/// Grants uncontended bids directly where it can, and otherwise arbitrates. The grants overwrite the bids.
std::span<Crossing> SwitchAllocator::allocate_from_list(std::span<Crossing> bids, const InputVcs& inputs,
                                                        const CreditCounters& credits, Cycle now,
                                                        Stalls& stalls) {
  if (recording_) [[unlikely]] {
    for (const Crossing& bid : bids) workspace_.recorded_bids.push_back({bid});
    for (const VcIndex index : workspace_.speculators)
      workspace_.recorded_bids.push_back({inputs[index].crossing(), true});
    const auto for_each_bid = [&](auto visit) { std::ranges::for_each(bids, visit); };
    if (!allocator_) return matcher_.match(for_each_bid, bids.data(), stalls.lost_switch);
  }
  if (!pointers_ || may_contend(bids)) return arbitrate(bids, inputs, credits, now, stalls);
  for (const Crossing grant : bids) {
    pointers_.grant(grant.input, grant.output);
    first_vc(grant.input, grant.output) = static_cast<std::uint8_t>(grant.vc + 1);
  }
  return bids;
}

[[gnu::noinline]] std::span<Crossing> SwitchAllocator::arbitrate(std::span<Crossing> bids,
                                                                 const InputVcs& inputs,
                                                                 const CreditCounters& credits, Cycle now,
                                                                 Stalls& stalls) {
  std::vector<VcIndex>& speculators = workspace_.speculators;
  Request* const requests = workspace_.requests.data();
  std::size_t count = 0;
  for (const Crossing& bid : bids) requests[count++] = request_for(inputs[bid.index], now);
  for (const VcIndex index : speculators) {
    Request& request = requests[count++] = request_for(inputs[index], now);
    request.precedence |= params_.switch_allocator.speculation_yields ? kAfterEveryone : kAfterOtherVcs;
  }
  if (hold_) count = hold_->drop_blocked({requests, count});

  if (count > 0) count = allocator_->allocate({requests, count});
  for (const Request& grant : std::span(requests, count))
    first_vc(grant.input, grant.output) = static_cast<std::uint8_t>(inputs[grant.label].vc() + 1);

  // A speculative grant is wasted on a head that won no VC, or one without a credit.
  const auto can_move = [&](VcIndex index) {
    const InputVc& vc = inputs[index];
    return vc.state() == VcState::active && credits.can_send(vc.output(), vc.output_vc());
  };
  std::size_t could_move = bids.size();
  if (!speculators.empty()) {
    could_move += std::ranges::count_if(speculators, can_move);
    count = std::remove_if(requests, requests + count,
                           [&](const Request& grant) { return !can_move(grant.label); }) -
            requests;
    speculators.clear();
  }
  if (hold_) count = hold_->add_held_and_renew(inputs, credits, requests, count);

  stalls.lost_switch += could_move - count;
  const std::span<Crossing> grants(bids.data(), count);
  for (std::size_t at = 0; at < count; ++at) grants[at] = inputs[requests[at].label].crossing();
  return grants;
}

inline Request SwitchAllocator::request_for(const InputVc& vc, Cycle now) const {
  const auto input =
      static_cast<std::uint16_t>(speedup_ == 1 ? vc.input() : vc.input() * speedup_ + vc.vc() % speedup_);
  const std::uint64_t priority = params_.arbiter == ArbiterKind::age
                                     ? age_priority(packets_[vc.front().packet].message.created, now)
                                     : 0;
  const auto turn = static_cast<std::uint8_t>((vc.vc() - unsigned{first_vc(input, vc.output())}) % kMaxVcs);
  return {precedence(priority, turn), input, vc.output(), vc.index()};
}

void SwitchAllocator::reset() {
  if (!allocator_) return matcher_.reset();
  allocator_->reset();
  std::fill_n(first_vc_.get(), outputs_ * speedup_ * outputs_, 0);
  workspace_.speculators.clear();
  if (hold_) hold_->reset();
}

}  // namespace flitwave
