#include "flitwave/hw/router/switch_allocator.hpp"

#include <algorithm>

namespace flitwave {
namespace {

constexpr Precedence kAfterOtherVcs = precedence(0, kMaxVcs);
constexpr Precedence kAfterEveryone = precedence(bit(kPriorityBits - 1), 0);

}  // namespace

SwitchAllocator::SwitchAllocator(Port ports, const RouterParams& params, AllocationScratch& scratch)
    : scratch_(scratch),
      outputs_(ports),
      speedup_(std::min(params.input_speedup, params.vcs)),
      has_options_(speedup_ > 1 || params.speculative || params.hold_switch),
      params_(params),
      hold_(params.hold_switch ? std::make_unique<SwitchHold>(ports * speedup_, ports) : nullptr) {
  allocator_ = params.switch_allocator.make(
      {ports * speedup_, ports, params.arbiter, params.allocator_iterations}, scratch.allocator);
  first_vc_.resize(std::size_t{ports} * speedup_ * ports);
  scratch.fit(0, std::size_t{ports} * params.vcs);
}

/// `bids` starts the scratch list, and needs only its labels.
std::span<const Request> SwitchAllocator::settle(const Datapath& path, std::span<Request> bids,
                                                 Stalls& stalls) {
  Request* const requests = bids.data();
  std::size_t bidders = bids.size();
  std::size_t count = bids.size();
  for (Request& bid : bids) bid = request_for(path, bid.label);
  if (params_.speculative) count = add_speculative_bids(path, requests, count);
  if (hold_) count = hold_->drop_blocked({requests, count});

  count = allocator_->allocate({requests, count});
  pass_turns(path, {requests, count});

  if (params_.speculative) count = drop_failed_speculation(path, {requests, count}, bidders);
  if (hold_) count = hold_->add_held_and_renew(path, requests, count);
  stalls.lost_switch += bidders - count;
  return {requests, count};
}

inline Request SwitchAllocator::request_for(const Datapath& path, VcIndex index) const {
  const InputVc& vc = path.inputs[index];
  const auto input =
      static_cast<std::uint16_t>(speedup_ == 1 ? vc.port : vc.port * speedup_ + vc.vc % speedup_);
  const auto turn = static_cast<std::uint8_t>(
      static_cast<unsigned>(vc.vc - first_vc_[input * outputs_ + vc.output]) % kMaxVcs);
  const std::uint64_t priority = params_.arbiter == ArbiterKind::age ? path.age_priority(vc) : 0;
  return {precedence(priority, turn), input, vc.output, index};
}

std::size_t SwitchAllocator::add_speculative_bids(const Datapath& path, Request* requests,
                                                  std::size_t count) const {
  for (const VcIndex index : scratch_.speculators) {
    Request request = request_for(path, index);
    request.precedence |= params_.switch_allocator.speculation_yields ? kAfterEveryone : kAfterOtherVcs;
    requests[count++] = request;
  }
  return count;
}

/// A grant is wasted on a head that won no VC, or one without a credit. The other heads join the bidders.
std::size_t SwitchAllocator::drop_failed_speculation(const Datapath& path, std::span<Request> grants,
                                                     std::size_t& bidders) {
  const auto can_move = [&](VcIndex index) {
    const InputVc& vc = path.inputs[index];
    return vc.state == VcState::active && path.credits.can_send(vc.output, vc.output_vc);
  };
  bidders += static_cast<std::size_t>(std::ranges::count_if(scratch_.speculators, can_move));
  scratch_.speculators.clear();
  const auto wasted = [&](const Request& grant) { return !can_move(grant.label); };
  return static_cast<std::size_t>(std::remove_if(grants.begin(), grants.end(), wasted) - grants.begin());
}

void SwitchAllocator::reset() {
  allocator_->reset();
  std::ranges::fill(first_vc_, 0);
  scratch_.speculators.clear();
  if (hold_) hold_->reset();
}

}  // namespace flitwave
