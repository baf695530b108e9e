// A part is one segment of one repeat. Its packet to a node has the id part * nodes + node. A repeat's
// acknowledgement has the id that its first part would have on the way to the root, node 0.
#include "flitwave/tb/collective/broadcast.hpp"

#include <map>
#include <unordered_map>

namespace flitwave {
namespace {

/// The terminal that sends to one of a node's children. The children are dealt out to its terminals in turn.
TerminalId sender_to(const BroadcastTree& tree, BroadcastTree::Node node, std::size_t child) {
  return node * tree.terminals + static_cast<TerminalId>(child % tree.terminals);
}

class BroadcastWorkload final : public Workload {
  using Node = BroadcastTree::Node;

 public:
  BroadcastWorkload(const Broadcast& plan, const FabricParams& fabric)
      : plan_(plan),
        tree_(plan.tree),
        fabric_(fabric),
        senders_(std::size_t{tree_.nodes()} * tree_.terminals),
        nodes_(tree_.nodes()) {
    for (Node node = 0; node < tree_.nodes(); ++node) {
      for (std::size_t child = 0; child < tree_.children[node].size(); ++child)
        senders_[sender_to(tree_, node, child)].children.push_back(tree_.children[node][child]);
    }
    start_repeats(plan.acknowledge ? 1 : plan.repeats, 0);
  }

  Cycle due(TerminalId terminal, VcSet /*set*/) const override {
    const Sender& sender = senders_[terminal];
    if (sender.children.empty()) return terminal == tree_.last * tree_.terminals ? acknowledge_at_ : kNever;
    const std::uint64_t part = next_part(sender);
    if (terminal < tree_.terminals) return part / plan_.segments < started_ ? started_at_ : kNever;
    const auto& held = nodes_[terminal / tree_.terminals].held;
    const auto found = held.find(part);
    return found == held.end() ? kNever : found->second.since;
  }

  Message take(TerminalId terminal, VcSet set) override {
    Message message{.created = due(terminal, set), .source = terminal};
    Sender& sender = senders_[terminal];
    if (sender.children.empty()) {
      acknowledge_at_ = kNever;
      message.id = (started_ - 1) * plan_.segments * tree_.nodes();
    } else {
      const std::uint64_t part = next_part(sender);
      const Node child = sender.children[sender.sent++ / plan_.segments % sender.children.size()];
      message.id = part * tree_.nodes() + child;
      message.destination = child * tree_.terminals;
      message.flits = plan_.flits_of(part % plan_.segments);
      carried_[message.id] = bytes_to_pass_on(terminal / tree_.terminals, part);
    }
    --unsent_.packets;
    unsent_.flits -= message.flits;
    return message;
  }

  std::span<const TerminalId> delivered(const Message& message, Cycle now) override {
    const Node node = message.destination / tree_.terminals;
    if (node != 0) {
      receive(node, message.id / tree_.nodes(), carried_.extract(message.id).mapped(), now);
    } else if (started_ < plan_.repeats) {
      start_repeats(1, now);
    }
    woken_.clear();
    for (unsigned local = 0; local < tree_.terminals; ++local) woken_.push_back(message.destination + local);
    return woken_;
  }

  std::span<const TerminalId> dropped(const Message& message, Cycle /*now*/) override {
    carried_.erase(message.id);
    return {};
  }

  void count_unsent(std::span<Tally> flows) const override {
    flows.front().packets += unsent_.packets;
    flows.front().flits += unsent_.flits;
  }

  Figures figures() const override {
    const auto wanted = static_cast<std::int64_t>(plan_.repeats * (tree_.nodes() - 1));
    return {{"nodes", tree_.nodes()},
            {"received", received_},
            {"missed", wanted - received_},
            {"bytes_checked", bytes_checked_},
            {"first_done", first_done_}};
  }

 private:
  using SharedBytes = std::shared_ptr<const Bytes>;

  struct Sender {
    std::vector<Node> children;
    std::uint64_t sent = 0;
  };

  struct Held {
    Cycle since;
    SharedBytes bytes;
    std::size_t sends_left;
  };

  struct NodeState {
    std::map<std::uint64_t, Held> held;                  // by part
    std::map<std::uint64_t, std::uint64_t> segments_in;  // by unfinished repeat
  };

  std::uint64_t next_part(const Sender& sender) const {
    const std::uint64_t repeat = sender.sent / plan_.segments / sender.children.size();
    return repeat * plan_.segments + sender.sent % plan_.segments;
  }

  std::size_t size_of(std::uint64_t part) const {
    return std::size_t{plan_.flits_of(part % plan_.segments)} * fabric_.router.flit_bytes;
  }

  void start_repeats(std::uint64_t count, Cycle now) {
    started_ += count;
    started_at_ = now;
    unsent_.packets += count * plan_.segments * tree_.children[0].size();
    unsent_.flits += count * plan_.message_flits * tree_.children[0].size();
  }

  SharedBytes bytes_to_pass_on(Node node, std::uint64_t part) {
    if (node == 0) return std::make_shared<const Bytes>(payload_named(fabric_.seed, part, size_of(part)));
    const auto held = nodes_[node].held.find(part);
    SharedBytes bytes = held->second.bytes;
    if (--held->second.sends_left == 0) nodes_[node].held.erase(held);
    return bytes;
  }

  void receive(Node node, std::uint64_t part, const SharedBytes& bytes, Cycle now) {
    check_payload(*bytes, fabric_.seed, part, size_of(part));
    bytes_checked_ += std::ssize(*bytes);
    const std::size_t children = tree_.children[node].size();
    if (children > 0) nodes_[node].held.emplace(part, Held{now, bytes, children});
    unsent_.packets += children;
    unsent_.flits += children * plan_.flits_of(part % plan_.segments);

    const std::uint64_t repeat = part / plan_.segments;
    if (++nodes_[node].segments_in[repeat] < plan_.segments) return;
    nodes_[node].segments_in.erase(repeat);
    ++received_;
    if (repeat == 0 && ++have_first_ == tree_.nodes() - 1) first_done_ = now;
    if (!plan_.acknowledge || node != tree_.last) return;
    acknowledge_at_ = now;
    unsent_.add(1);
  }

  const Broadcast& plan_;
  const BroadcastTree& tree_;
  const FabricParams& fabric_;
  std::vector<Sender> senders_;  // per terminal
  std::vector<NodeState> nodes_;
  std::unordered_map<PacketId, SharedBytes> carried_;
  std::vector<TerminalId> woken_;
  Tally unsent_;
  std::uint64_t started_ = 0;  // how many repeats have started
  Cycle started_at_ = 0;
  Cycle acknowledge_at_ = kNever;
  std::int64_t received_ = 0;
  std::int64_t bytes_checked_ = 0;
  Node have_first_ = 0;  // how many nodes have the whole first repeat
  std::optional<Cycle> first_done_;
};

}  // namespace

std::vector<DirectedPacket> Broadcast::census() const {
  std::vector<DirectedPacket> packets;
  const std::uint64_t longer = message_flits % segments;
  for (BroadcastTree::Node node = 0; node < tree.nodes(); ++node) {
    for (std::size_t child = 0; child < tree.children[node].size(); ++child) {
      const TerminalId from = sender_to(tree, node, child);
      const TerminalId to = tree.children[node][child] * tree.terminals;
      if (longer > 0) packets.push_back({0, from, to, flits_of(0), repeats * longer});
      packets.push_back({0, from, to, flits_of(longer), repeats * (segments - longer)});
    }
  }
  if (acknowledge) packets.push_back({0, tree.last * tree.terminals, 0, 1, repeats});
  return packets;
}

std::unique_ptr<Workload> Broadcast::operator()(const FabricParams& fabric) const {
  return std::make_unique<BroadcastWorkload>(*this, fabric);
}

}  // namespace flitwave
