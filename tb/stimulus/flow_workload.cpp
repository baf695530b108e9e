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
        sources_(terminals),
        due_(terminals),
        replies_(traffic.has_replies() ? terminals : 0) {
    for (const Flow& flow : flows_) {
      flow.for_each_source(terminals, [&](TerminalId source) {
        sources_[source].emplace_back(flow, source, seed, index_of(flow) << 32U | source, horizon);
      });
    }
    for (TerminalId terminal = 0; terminal < terminals; ++terminal) update_due(terminal);
  }

  Cycle due(TerminalId terminal, VcSet set) const override {
    if (set == kReplies)
      return replies_[terminal].empty() ? kNever : replies_[terminal].begin()->second.created;
    return due_[terminal];
  }

  Message take(TerminalId terminal, VcSet set) override {
    if (set == kReplies) return replies_[terminal].extract(replies_[terminal].begin()).mapped();
    const auto oldest_then_least_served = [](const FlowSource& each) {
      return std::pair(each.due(), each.drawn());
    };
    FlowSource& source = *std::ranges::min_element(sources_[terminal], {}, oldest_then_least_served);
    const std::size_t flow = index_of(source.flow());
    const PacketId id = (source.drawn() * streams_ + flow) * sources_.size() + terminal;
    Message message = source.take();
    update_due(terminal);
    message.id = id;
    message.tag = make_tag(flow, kRequests);
    return message;
  }

  std::span<const TerminalId> delivered(const Message& message, Cycle now) override {
    const Flow& flow = flows_[flow_of(message)];
    if (!flow.reply) return {};
    if (is_reply(message)) return end_request(message.destination, flow, now);
    const Message reply{.id = message.id + flows_.size() * sources_.size(),
                        .created = now + flow.reply->delay,
                        .source = message.destination,
                        .destination = message.source,
                        .flits = flow.reply->flits,
                        .tag = make_tag(flow_of(message), kReplies),
                        .context = static_cast<std::uint64_t>(message.created)};
    replies_[reply.source].emplace(reply.created, reply);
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

  void update_due(TerminalId terminal) {
    due_[terminal] = kNever;
    for (const FlowSource& source : sources_[terminal])
      due_[terminal] = std::min(due_[terminal], source.due());
  }

  /// A request has been answered or dropped, so its source may create another.
  std::span<const TerminalId> end_request(const TerminalId& requester, const Flow& flow, Cycle now) {
    for (FlowSource& source : sources_[requester]) {
      if (&source.flow() == &flow) source.reply_arrived(now);
    }
    update_due(requester);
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
  std::vector<std::vector<FlowSource>> sources_;        // per terminal
  std::vector<Cycle> due_;                              // per terminal, the soonest of its sources
  std::vector<std::multimap<Cycle, Message>> replies_;  // per terminal, by creation; bounded by `outstanding`
};

}  // namespace

std::unique_ptr<Workload> make_flow_workload(const Traffic& traffic, TerminalId terminals, std::uint64_t seed,
                                             Cycle horizon) {
  return std::make_unique<FlowWorkload>(traffic, terminals, seed, horizon);
}

}  // namespace flitwave
