// One terminal's share of one flow. Its random streams are its own, so what it offers depends on nothing
// else, unless it has to wait for replies.
#pragma once

#include <algorithm>

#include "flitwave/models/core/fifo.hpp"
#include "flitwave/models/traffic/arrivals.hpp"
#include "flitwave/tb/stimulus/workload.hpp"

namespace flitwave {

class FlowSource {
 public:
  /// `component` is unique to this source, and selects its random streams.
  FlowSource(const Flow& flow, TerminalId terminal, std::uint64_t seed, std::uint64_t component,
             Cycle horizon)
      : flow_(&flow),
        terminal_(terminal),
        arrivals_(flow, Random(seed, Purpose::arrivals, component), flow.load > 0 ? horizon : 0),
        destinations_(seed, Purpose::destinations, component),
        lengths_(seed, Purpose::lengths, component),
        wanted_at_(flow.packets_per_terminal
                       ? arrivals_.next_release(*flow.packets_per_terminal, flow.initial_delay)
                       : arrivals_.after(-1)) {}

  const Flow& flow() const { return *flow_; }
  std::uint64_t drawn() const { return drawn_; }

  /// At its limit of outstanding requests, a source creates the next one only when a reply has arrived.
  Cycle due() const {
    if (!at_limit()) return wanted_at_;
    return replied_at_.empty() ? kNever : std::max(wanted_at_, replied_at_.front());
  }

  /// Leaves the id and the tag to the caller.
  Message take() {
    const Cycle freed = at_limit() ? replied_at_.front() : 0;
    const Message message{
        .created = flow_->packets_per_terminal ? freed : due(),  // an initial delay counts as latency
        .source = terminal_,
        .destination = flow_->pattern->destination(terminal_, destinations_),
        .flits = flow_->lengths.draw(lengths_)};
    if (at_limit()) replied_at_.pop();
    ++drawn_;
    if (const std::optional<std::uint64_t>& batch = flow_->packets_per_terminal) {
      wanted_at_ = drawn_ == *batch ? kNever : arrivals_.next_release(*batch - drawn_, flow_->initial_delay);
    } else {
      wanted_at_ = arrivals_.after(message.created);
    }
    return message;
  }

  void reply_arrived(Cycle now) { replied_at_.push(now); }

 private:
  bool at_limit() const { return flow_->reply && drawn_ >= flow_->reply->outstanding; }

  const Flow* flow_;
  TerminalId terminal_;
  Arrivals arrivals_;
  Random destinations_;
  Random lengths_;
  Cycle wanted_at_;
  std::uint64_t drawn_ = 0;
  Fifo<Cycle> replied_at_;
};

}  // namespace flitwave
