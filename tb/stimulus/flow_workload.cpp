// Steady flows and batches, with their replies.
//
// A packet's id is (n * streams + stream) * terminals + source for a source's nth packet, where each flow is
// a stream, and so are the replies of each. It does not depend on what the fabric does.
#include <algorithm>
#include <cmath>
#include <map>

#include "flitwave/tb/stimulus/flow_source.hpp"

namespace flitwave {
namespace {

class FlowWorkload final : public Workload {
 public:
  FlowWorkload(const Traffic& traffic, TerminalId terminals, std::uint64_t seed, Cycle horizon)
      : flows_(traffic.flows),
        streams_(flows_.size() * (traffic.has_replies() ? 2 : 1)),
        terminals_(terminals),
        classes_(traffic.class_count()),
        reply_bit_(traffic.has_replies() ? 1 : 0),
        sources_(terminals * classes_),
        due_(sources_.size()),
        replies_(traffic.has_replies() ? sources_.size() : 0) {
    for (const Flow& flow : flows_) {
      flow.for_each_source(terminals, [&](TerminalId source) {
        sources_[queue_of(source, flow)].emplace_back(flow, source, seed, index_of(flow) << 32U | source,
                                                      horizon);
      });
    }
    for (std::size_t queue = 0; queue < sources_.size(); ++queue) update_due(queue);
  }

  Cycle due(TerminalId terminal, VcSet set) const override {
    const std::size_t queue = queue_of(terminal, set);
    if ((set & reply_bit_) == 0) return due_[queue];
    return replies_[queue].empty() ? kNever : replies_[queue].begin()->second.created;
  }

  Message take(TerminalId terminal, VcSet set) override {
    const std::size_t queue = queue_of(terminal, set);
    if ((set & reply_bit_) != 0) return replies_[queue].extract(replies_[queue].begin()).mapped();
    const auto oldest_then_least_served = [](const FlowSource& each) {
      return std::pair(each.due(), each.drawn());
    };
    FlowSource& source = *std::ranges::min_element(sources_[queue], {}, oldest_then_least_served);
    const std::size_t flow = index_of(source.flow());
    const PacketId id = (source.drawn() * streams_ + flow) * terminals_ + terminal;
    Message message = source.take();
    update_due(queue);
    message.id = id;
    message.tag = make_tag(flow, kRequests);
    return message;
  }

  std::span<const TerminalId> delivered(const Message& message, Cycle now) override {
    const Flow& flow = flows_[flow_of(message)];
    if (!flow.reply) return {};
    if (is_reply(message)) return end_request(message.destination, flow, now);
    const Message reply{.id = message.id + flows_.size() * terminals_,
                        .created = now + flow.reply->delay,
                        .source = message.destination,
                        .destination = message.source,
                        .flits = flow.reply->flits,
                        .tag = make_tag(flow_of(message), kReplies),
                        .context = static_cast<std::uint64_t>(message.created)};
    replies_[queue_of(reply.source, flow)].emplace(reply.created, reply);
    return {&message.destination, 1};
  }

  std::span<const TerminalId> dropped(const Message& message, Cycle now) override {
    const Flow& flow = flows_[flow_of(message)];
    if (!flow.reply) return {};
    return end_request(is_reply(message) ? message.destination : message.source, flow, now);
  }

  void count_unsent(std::span<Tally> flows) const override {
    for (const std::vector<FlowSource>& sources : sources_) {
      for (const FlowSource& source : sources) {  // a batch may be too large to draw
        const std::uint64_t left = *source.flow().packets_per_terminal - source.drawn();
        Tally& tally = flows[index_of(source.flow())];
        tally.packets += left;
        tally.flits += std::llround(static_cast<double>(left) * source.flow().lengths.mean());
      }
    }
    for_each_reply({}, [&](const Message& reply) { flows[flow_of(reply)].add(reply.flits); });
  }

  void for_each_waiting(Window window, const std::function<void(const Message&)>& visit) const override {
    if (flows_.front().packets_per_terminal) return;
    for (const std::vector<FlowSource>& sources : sources_) {
      for (FlowSource copy : sources) {
        while (copy.due() < window.until) {
          Message message = copy.take();
          message.tag = make_tag(index_of(copy.flow()), kRequests);
          if (window.contains(message.created)) visit(message);
        }
      }
    }
    for_each_reply(window, visit);
  }

 private:
  std::size_t index_of(const Flow& flow) const { return static_cast<std::size_t>(&flow - flows_.data()); }

  /// A terminal has a queue for each traffic class.
  std::size_t queue_of(TerminalId terminal, VcSet set) const {
    return terminal * classes_ + (set >> reply_bit_);
  }
  std::size_t queue_of(TerminalId terminal, const Flow& flow) const {
    return terminal * classes_ + flow.traffic_class;
  }

  void update_due(std::size_t queue) {
    due_[queue] = kNever;
    for (const FlowSource& source : sources_[queue]) due_[queue] = std::min(due_[queue], source.due());
  }

  /// A request has been answered or dropped, so its source may create another.
  std::span<const TerminalId> end_request(const TerminalId& requester, const Flow& flow, Cycle now) {
    for (FlowSource& source : sources_[queue_of(requester, flow)]) {
      if (&source.flow() == &flow) source.reply_arrived(now);
    }
    update_due(queue_of(requester, flow));
    return {&requester, 1};
  }

  void for_each_reply(Window window, const std::function<void(const Message&)>& visit) const {
    for (const auto& replies : replies_) {
      for (const auto& [created, reply] : replies) {
        if (window.contains(created)) visit(reply);
      }
    }
  }

  const std::vector<Flow>& flows_;
  std::size_t streams_;
  std::size_t terminals_;
  std::size_t classes_;
  unsigned reply_bit_;                            // in the number of a VC set; 0 if there are no replies
  std::vector<std::vector<FlowSource>> sources_;  // per queue
  std::vector<Cycle> due_;                        // per queue, the soonest of its sources
  std::vector<std::multimap<Cycle, Message>> replies_;  // per queue, by creation; bounded by `outstanding`
};

}  // namespace

std::unique_ptr<Workload> make_flow_workload(const Traffic& traffic, TerminalId terminals, std::uint64_t seed,
                                             Cycle horizon) {
  return std::make_unique<FlowWorkload>(traffic, terminals, seed, horizon);
}

}  // namespace flitwave
