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
  /// `component` tells this source's streams from all others.
  FlowSource(const Flow& flow, TerminalId terminal, std::uint64_t seed, std::uint64_t component,
             Cycle horizon)
      : flow_(&flow),
        terminal_(terminal),
        arrivals_(flow, Random(seed, Purpose::arrivals, component), horizon),
        destinations_(seed, Purpose::destinations, component),
        lengths_(seed, Purpose::lengths, component),
        wanted_at_(flow.packets_per_terminal ? 0 : arrivals_.after(-1)) {}

  const Flow& flow() const { return *flow_; }
  std::uint64_t drawn() const { return drawn_; }

  /// At its limit of outstanding requests, a source creates the next one only when a reply frees a place.
  Cycle due() const {
    if (!at_limit()) return wanted_at_;
    return replied_at_.empty() ? kNever : std::max(wanted_at_, replied_at_.front());
  }

  /// Leaves the id and the tag to the caller.
  Message take() {
    const Message message{.created = due(),
                          .source = terminal_,
                          .destination = flow_->pattern->destination(terminal_, destinations_),
                          .flits = flow_->lengths.draw(lengths_)};
    if (at_limit()) replied_at_.pop();
    ++drawn_;
    if (!flow_->packets_per_terminal) wanted_at_ = arrivals_.after(message.created);
    if (drawn_ == flow_->packets_per_terminal) wanted_at_ = kNever;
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
