#include "flitwave/hw/router/switch_allocator.hpp"

#include <algorithm>

namespace flitwave {
namespace {

constexpr Precedence kAfterOtherVcs = precedence(0, kMaxVcs);
constexpr Precedence kAfterEveryone = precedence(bit(kPriorityBits - 1), 0);

/// Whether the allocator runs once, on the ports' own bids, and all its grants stand.
bool is_one_plain_pass(const RouterParams& params) {
  return params.allocator_iterations == 1 && params.input_speedup == 1 && !params.speculative &&
         !params.hold_switch;
}

bool suits_the_matcher(const RouterParams& params) {
  return is_one_plain_pass(params) && params.switch_allocator.make == make_input_first_allocator &&
         params.arbiter == ArbiterKind::round_robin;
}

/// Ports 64 apart look alike, which only costs a needless arbitration.
bool share_a_port(std::span<const Crossing> bids) {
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

SwitchAllocator::SwitchAllocator(Port ports, const RouterParams& params, AllocationScratch& scratch)
    : scratch_(scratch), outputs_(ports), speedup_(params.crossbar_inputs_per_port()), params_(params) {
  scratch.fit(std::size_t{ports} * params.vcs, std::size_t{ports} * params.vcs);
  if (suits_the_matcher(params)) {
    matcher_ = RoundRobinMatcher(ports);
    return;
  }
  allocator_ = params.switch_allocator.make(
      {ports * speedup_, ports, params.arbiter, params.allocator_iterations}, scratch.allocator);
  if (is_one_plain_pass(params)) pointers_ = allocator_->pointers();
  first_vc_ = fixed_array<std::uint8_t>(std::size_t{ports} * speedup_ * ports);
  if (params.hold_switch) hold_ = std::make_unique<SwitchHold>(ports * speedup_, ports);
}

[[gnu::noinline, gnu::flatten]] std::span<Crossing> SwitchAllocator::allocate_in_general(const Datapath& path,
                                                                                         Stalls& stalls) {
  Crossing* end = scratch_.crossings.data();
  for_each_bid<Width::any>(path, stalls, [&](const Crossing& bid) { *end++ = bid; });
  const std::span<Crossing> bids(scratch_.crossings.data(), end);
  if (!pointers_ || share_a_port(bids)) return arbitrate(path, bids, stalls);
  for (const Crossing grant : bids) {
    pointers_.grant(grant.input, grant.output);
    first_vc(grant.input, grant.output) = static_cast<std::uint8_t>(grant.vc + 1);
  }
  return bids;
}

/// The grants take the place of the bids.
std::span<Crossing> SwitchAllocator::arbitrate(const Datapath& path, std::span<const Crossing> bids,
                                               Stalls& stalls) {
  Request* const requests = scratch_.requests.data();
  std::size_t count = 0;
  for (const Crossing& bid : bids) requests[count++] = request_for(path, bid.index);
  std::size_t bidders = count;
  if (params_.speculative) count = add_speculative_bids(path, requests, count);
  if (hold_) count = hold_->drop_blocked({requests, count});

  if (count > 0) count = allocator_->allocate({requests, count});
  for (const Request& grant : std::span(requests, count))
    first_vc(grant.input, grant.output) = static_cast<std::uint8_t>(path.inputs[grant.label].vc + 1);

  if (params_.speculative) count = drop_failed_speculation(path, {requests, count}, bidders);
  if (hold_) count = hold_->add_held_and_renew(path, requests, count);
  stalls.lost_switch += bidders - count;
  const std::span<Crossing> grants(scratch_.crossings.data(), count);
  for (std::size_t at = 0; at < count; ++at) grants[at] = path.inputs[requests[at].label];
  return grants;
}

inline Request SwitchAllocator::request_for(const Datapath& path, VcIndex index) const {
  const InputVc& vc = path.inputs[index];
  const auto input =
      static_cast<std::uint16_t>(speedup_ == 1 ? vc.input : vc.input * speedup_ + vc.vc % speedup_);
  const std::uint64_t priority = params_.arbiter == ArbiterKind::age ? path.age_priority(vc) : 0;
  const auto turn = static_cast<std::uint8_t>((vc.vc - unsigned{first_vc(input, vc.output)}) % kMaxVcs);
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
  if (matcher_) return matcher_.reset();
  allocator_->reset();
  std::fill_n(first_vc_.get(), outputs_ * speedup_ * outputs_, 0);
  scratch_.speculators.clear();
  if (hold_) hold_->reset();
}

}  // namespace flitwave
