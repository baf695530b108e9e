#include "flitwave/hw/tlm/push_back.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace flitwave::bridge {

std::set<TerminalId> bounded_targets(const InterconnectParams& params) {
  std::set<TerminalId> terminals;
  if (!params.fabric.router.traits().uses_credits) return terminals;
  for (const AddressRegion& region : params.address_map) terminals.insert(region.terminal);
  for (const AddressRegion& region : params.address_map) {
    if (!region.pushes_back) terminals.erase(region.terminal);
  }
  return terminals;
}

PushBack::PushBack(const InterconnectParams& params, Terminals& terminals, std::string name)
    : terminals_(terminals),
      name_(std::move(name)),
      classes_(params.fabric.router.class_count()),
      max_backlog_(params.max_backlog),
      max_stall_cycles_(params.max_stall_cycles),
      under_way_(params.fabric.routing->topology().terminals()) {
  for (const AddressRegion& region : params.address_map) targets_.try_emplace(region.terminal);
  for (const TerminalId terminal : bounded_targets(params)) targets_[terminal].bounded = true;
}

void PushBack::set_backlog(TerminalId terminal, Backlog backlog, Cycle from) {
  changes_.push({from, terminal, backlog});
}

void PushBack::update(Cycle now) {
  while (!changes_.empty() && changes_.front().from <= now) {
    const auto [from, terminal, backlog] = changes_.pop();
    Target& target = targets_.at(terminal);
    target.backlog = backlog;
    target.changed = from;
    if (target.bounded) set_full(terminal, backlog.queued + backlog.extra_calls >= max_backlog_);
  }
}

void PushBack::set_full(TerminalId terminal, bool full) {
  if (full) {
    full_.insert(terminal);
  } else {
    full_.erase(terminal);
  }
  for (unsigned each = 0; each < classes_; ++each)
    terminals_.hold(terminal, each * kVcSets + kRequests, full);
}

// The request that then arrives changes the backlog, which makes the terminal full again.
bool PushBack::make_way_for_bridges(std::span<const PendingRequest> pending) {
  const bool bridge_is_blocked = std::ranges::any_of(pending, [this](const PendingRequest& request) {
    return targets_.contains(request.source) && !full_.contains(request.destination);
  });
  if (!bridge_is_blocked) return false;
  const std::set<TerminalId> were_full = full_;
  for (const TerminalId terminal : were_full) {
    if (under_way_[terminal] > 0) set_full(terminal, false);
  }
  return full_.size() < were_full.size();
}

Cycle PushBack::end_long_stalls(std::span<const PendingRequest> pending, Cycle now) {
  Cycle next = kNever;
  const std::set<TerminalId> were_full = full_;
  for (const TerminalId terminal : were_full) {
    const Cycle deadline = stall_deadline(terminal, pending);
    next = std::min(next, deadline);
    if (deadline > now) continue;
    targets_.at(terminal).bounded = false;
    set_full(terminal, false);
    const std::string text = fmt::format(
        "the target at terminal {} of {} has taken no request for {} cycles, and may be waiting for one that "
        "is stuck behind its backlog, so it no longer pushes back. If it forwards requests, set pushes_back "
        "to false in its region; if it is only slow, raise max_stall_cycles",
        terminal, name_, max_stall_cycles_);
    SC_REPORT_WARNING("flitwave/tlm", text.c_str());
  }
  return next;
}

/// Counts from the oldest request that the target may be waiting for. One that is addressed to the target
/// only queues behind its present one, so it counts only if the target sent it or blocking calls overlap.
Cycle PushBack::stall_deadline(TerminalId terminal, std::span<const PendingRequest> pending) const {
  const Target& target = targets_.at(terminal);
  Cycle oldest = kNever;
  for (const PendingRequest& request : pending) {
    if (request.destination != terminal || request.source == terminal || target.backlog.extra_calls > 0)
      oldest = std::min(oldest, request.since);
  }
  return oldest == kNever ? kNever : std::max(oldest, target.changed) + max_stall_cycles_;
}

}  // namespace flitwave::bridge
