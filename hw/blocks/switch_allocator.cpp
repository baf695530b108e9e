#include "flitwave/hw/blocks/switch_allocator.hpp"

#include <algorithm>

namespace flitwave {
namespace {

// A speculative bid's penalty: it loses to its input's other bids for that output, or to all ordinary bids.
constexpr Precedence kAfterOtherVcs = precedence(0, bit(kTieBreakBits - 1));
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
                                 Workspace& workspace, std::span<const double> rates, OutputGate is_full)
    : workspace_(workspace), paced_(!rates.empty() || is_full), params_(params) {
  workspace.fit(std::size_t{ports} * params.vcs, std::size_t{ports} * params.vcs);
  // No packet may keep a shared output to itself.
  const bool shares_outputs = !rates.empty() || !params.vc_owners().empty();
  const bool is_plain = is_single_pass(params) && !shares_outputs && !paced_ && !params.ranks_packets();
  if (is_plain && params.switch_allocator.input_first && params.arbiter == ArbiterKind::round_robin) {
    matcher_ = RoundRobinMatcher(ports);
    streams_bids_ = true;
    return;
  }
  scheduler_ = std::make_unique<CrossbarScheduler>(ports, rates, params.hold_switch && shares_outputs, params,
                                                   packets, workspace.allocator, std::move(is_full));
  if (is_plain) pointers_ = scheduler_->pointers();
  if (params.hold_switch && !shares_outputs)
    hold_ = std::make_unique<SwitchHold>(ports * params.crossbar_inputs_per_port(), ports);
}

void SwitchAllocator::record_bids(bool record) {
  recording_ = record;
  streams_bids_ = !scheduler_ && !record;
}

/// Grants uncontended bids directly where it can, and otherwise arbitrates. The grants overwrite the bids.
std::span<Crossing> SwitchAllocator::allocate_from_list(std::span<Crossing> bids, const InputVcs& inputs,
                                                        const CreditCounters& credits, Cycle now,
                                                        Stalls& stalls) {
  if (paced_) bids = drop_bids_for_busy_links(bids, inputs, now, stalls);
  if (recording_) [[unlikely]] {
    for (const Crossing& bid : bids) workspace_.recorded_bids.push_back({bid});
    for (const VcIndex index : workspace_.speculators)
      workspace_.recorded_bids.push_back({inputs[index].crossing(), true});
    const auto for_each_bid = [&](auto visit) { std::ranges::for_each(bids, visit); };
    if (!scheduler_) return matcher_.match(for_each_bid, bids.data(), stalls.lost_switch);
  }
  if (!pointers_ || may_contend(bids)) return arbitrate(bids, inputs, credits, now, stalls);
  for (const Crossing grant : bids) {
    pointers_.grant(grant.input, grant.output);
    scheduler_->pass_turn(grant.input, grant.output, grant.vc);
  }
  return bids;
}

[[gnu::noinline]] std::span<Crossing> SwitchAllocator::arbitrate(std::span<Crossing> bids,
                                                                 const InputVcs& inputs,
                                                                 const CreditCounters& credits, Cycle now,
                                                                 Stalls& stalls) {
  std::vector<VcIndex>& speculators = workspace_.speculators;
  Request* const requests = workspace_.requests.data();
  CrossbarScheduler& scheduler = *scheduler_;
  std::size_t count = 0;
  const auto request_for = [&](const InputVc& vc) {
    return scheduler.request_for(vc.crossing(), inputs.front(vc), now);
  };
  for (const Crossing& bid : bids) requests[count++] = request_for(inputs[bid.index]);
  for (const VcIndex index : speculators) {
    Request& request = requests[count++] = request_for(inputs[index]);
    request.precedence |= params_.switch_allocator.speculation_yields ? kAfterEveryone : kAfterOtherVcs;
  }
  if (hold_) count = hold_->drop_blocked({requests, count});

  count = scheduler.allocate({requests, count});
  for (const Request& grant : std::span(requests, count))
    scheduler.pass_turn(grant.input, grant.output, inputs[grant.label].vc());

  // A speculative grant is wasted on a head that won no VC, or one without a credit.
  const auto can_move = [&](VcIndex index) {
    const InputVc& vc = inputs[index];
    return vc.state() == VcState::active && credits.can_send(vc.output(), vc.output_vc()) &&
           !(paced_ && scheduler.closed(vc.output(), now));
  };
  std::size_t could_move = bids.size();
  if (!speculators.empty()) {
    could_move += std::ranges::count_if(speculators, can_move);
    count = std::remove_if(requests, requests + count,
                           [&](const Request& grant) { return !can_move(grant.label); }) -
            requests;
    speculators.clear();
  }
  if (hold_) count = hold_->add_held_and_renew(inputs, can_move, requests, count);

  stalls.lost_switch += could_move - count;
  const std::span<Crossing> grants(bids.data(), count);
  for (std::size_t at = 0; at < count; ++at) grants[at] = inputs[requests[at].label].crossing();
  if (scheduler.tracks_flits()) {
    for (const Crossing& grant : grants)
      scheduler.flit_sent(grant, inputs.front(inputs[grant.index]).tail(), now);
  }
  return grants;
}

[[gnu::noinline]] std::span<Crossing> SwitchAllocator::drop_bids_for_busy_links(std::span<Crossing> bids,
                                                                                const InputVcs& inputs,
                                                                                Cycle now, Stalls& stalls) {
  std::erase_if(workspace_.speculators,
                [&](VcIndex index) { return scheduler_->closed(inputs[index].output(), now); });
  const std::size_t dropped = std::ranges::remove_if(bids, [&](const Crossing& bid) {
                                return scheduler_->closed(bid.output, now);
                              }).size();
  stalls.link_busy += dropped;
  return bids.first(bids.size() - dropped);
}

void SwitchAllocator::reset() {
  if (!scheduler_) return matcher_.reset();
  scheduler_->reset();
  workspace_.speculators.clear();
  if (hold_) hold_->reset();
}

}  // namespace flitwave
