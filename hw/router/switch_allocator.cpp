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
      inputs_pick_first_(params.switch_allocator.make == make_input_first_allocator &&
                         params.arbiter != ArbiterKind::age),
      speedup_(std::min(params.input_speedup, params.vcs)),

      params_(params),
      hold_(params.hold_switch ? std::make_unique<SwitchHold>(ports * speedup_, ports) : nullptr) {
  allocator_ = params.switch_allocator.make(
      {ports * speedup_, ports, params.arbiter, params.allocator_iterations}, scratch.allocator);
  if (speedup_ == 1 && !params.speculative && !params.hold_switch && params.allocator_iterations == 1)
    pointers_ = allocator_->pointers();
  first_vc_ = fixed_array<Turn>(std::size_t{ports} * speedup_ * ports);
  scratch.fit(std::size_t{ports} * params.vcs, std::size_t{ports} * params.vcs);
}

/// Returns the grants, in the place of the bids.
std::span<Crossing> SwitchAllocator::settle(const Datapath& path, std::span<Crossing> bids,
                                            Contention contention, Stalls& stalls) {
  if (!pointers_ || !inputs_pick_first_) return arbitrate(path, bids, stalls);
  std::span<Crossing> grants = bids;
  if (contention.at_inputs())
    grants =
        pointers_.pick_at_inputs(grants, [this](const Crossing& bid) { return turn_of(bid.input, bid); });
  if (contention.at_outputs()) grants = pointers_.pick_at_outputs(grants);
  stalls.lost_switch += bids.size() - grants.size();
  return grants;
}

/// The same, with any allocator and any options.
[[gnu::noinline]] std::span<Crossing> SwitchAllocator::arbitrate(const Datapath& path,
                                                                 std::span<Crossing> bids, Stalls& stalls) {
  Request* const requests = scratch_.requests.data();
  std::size_t bidders = bids.size();
  std::size_t count = 0;
  for (const Crossing& bid : bids) requests[count++] = request_for(path, bid.index);
  if (params_.speculative) count = add_speculative_bids(path, requests, count);
  if (hold_) count = hold_->drop_blocked({requests, count});

  if (count > 0) count = allocator_->allocate({requests, count});
  for (const Request& grant : std::span(requests, count))
    first_vc(grant.input, grant.output) = static_cast<Turn>(path.inputs[grant.label].vc + 1);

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
  return {precedence(priority, turn_of(input, vc)), input, vc.output, index};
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
  std::fill_n(first_vc_.get(), outputs_ * speedup_ * outputs_, Turn{});
  scratch_.speculators.clear();
  if (hold_) hold_->reset();
}

}  // namespace flitwave
