// A pair is origin * nodes + (destination - origin) mod nodes. Its packet for each hop has the id
// hop * nodes^2 + pair.
#include "flitwave/tb/collective/exchange.hpp"

#include <algorithm>
#include <queue>
#include <unordered_map>

#include "flitwave/hw/fabric/footprint.hpp"

namespace flitwave {
namespace {

using DuePacket = std::pair<Cycle, PacketId>;

/// A slot is long enough for a lone packet to go from a terminal to any neighbour's.
Cycle slot_length(const FabricParams& fabric) {
  const Topology& topology = fabric.routing->topology();
  Delay terminal = 0;
  for (TerminalId id = 0; id < topology.terminals(); ++id)
    terminal = std::max(terminal, topology.terminal_delay(id));
  Delay link = 0;
  topology.for_each_link([&](Address, const Wire& wire) { link = std::max(link, wire.delay); });
  return lone_latency(fabric, 2, link + 2 * terminal);
}

}  // namespace

class Exchange::Run final : public Workload {
 public:
  Run(const Exchange& plan, const FabricParams& fabric)
      : plan_(plan),
        fabric_(fabric),
        pairs_(std::uint64_t{plan.nodes_} * plan.nodes_),
        size_(std::size_t{plan.flits_} * fabric.router.flit_bytes),
        slot_(slot_length(fabric)),
        queues_(fabric.routing->topology().terminals()) {
    for (PacketId pair = 0; pair < pairs_; ++pair) {
      if (pair % plan.nodes_ != 0) enqueue(pair, 0);
    }
  }

  Cycle due(TerminalId terminal, VcSet /*set*/) const override {
    return queues_[terminal].empty() ? kNever : queues_[terminal].top().first;
  }

  Message take(TerminalId terminal, VcSet /*set*/) override {
    const auto [created, id] = queues_[terminal].top();
    queues_[terminal].pop();
    if (id < pairs_) data_[id] = payload_named(fabric_.seed, id, size_);
    return {.id = id,
            .created = created,
            .source = terminal,
            .destination = packet(id)->to,
            .flits = plan_.flits_};
  }

  std::span<const TerminalId> delivered(const Message& message, Cycle now) override {
    late_ += now > packet(message.id)->at + slot_ ? 1 : 0;
    if (const std::optional<TerminalId> relay = enqueue(message.id + pairs_, now))
      return {&(woken_ = *relay), 1};
    const RouterId here = message.destination / plan_.terminals_;
    const RouterId origin = message.id % pairs_ / plan_.nodes_;
    const PacketId expected = PacketId{origin} * plan_.nodes_ + (here + plan_.nodes_ - origin) % plan_.nodes_;
    check_payload(data_.extract(message.id % pairs_).mapped(), fabric_.seed, expected, size_);
    ++received_;
    return {};
  }

  std::span<const TerminalId> dropped(const Message& message, Cycle /*now*/) override {
    data_.erase(message.id % pairs_);
    return {};
  }

  void count_unsent(std::span<Tally> flows) const override {
    for (const Queue& queue : queues_) {
      flows.front().packets += queue.size();
      flows.front().flits += queue.size() * plan_.flits_;
    }
  }

  Figures figures() const override {
    Figures figures{{"nodes", plan_.nodes_},
                    {"received", received_},
                    {"missed", static_cast<std::int64_t>(plan_.packets()) - received_},
                    {"bytes_checked", received_ * static_cast<std::int64_t>(size_)}};
    if (plan_.schedule_)
      figures.insert(figures.end(),
                     {{"slots", plan_.schedule_->makespan()}, {"slot_cycles", slot_}, {"late", late_}});
    return figures;
  }

 private:
  using Queue = std::priority_queue<DuePacket, std::vector<DuePacket>, std::greater<>>;

  /// The packet with this id, or nothing if its hop is past the end of the path.
  std::optional<DirectedPacket> packet(PacketId id) const {
    const std::uint64_t hop = id / pairs_;
    const auto origin = static_cast<RouterId>(id % pairs_ / plan_.nodes_);
    const auto offset = static_cast<RouterId>(id % plan_.nodes_);
    if (!plan_.schedule_) return hop == 0 ? std::optional(plan_.direct(origin, offset)) : std::nullopt;
    const std::vector<Transfer> path = plan_.schedule_->path(origin, (origin + offset) % plan_.nodes_);
    if (hop == path.size()) return std::nullopt;
    DirectedPacket packet = plan_.over(fabric_.routing->topology(), path[hop].from);
    packet.at = (path[hop].time - 1) * slot_;
    return packet;
  }

  /// Queues a packet, if there is one with this id, and returns the terminal that is to send it.
  std::optional<TerminalId> enqueue(PacketId id, Cycle now) {
    const std::optional<DirectedPacket> next = packet(id);
    if (!next) return std::nullopt;
    queues_[next->from].emplace(std::max(next->at, now), id);
    return next->from;
  }

  const Exchange& plan_;
  const FabricParams& fabric_;
  std::uint64_t pairs_;
  std::size_t size_;
  Cycle slot_;
  std::vector<Queue> queues_;                 // per terminal
  std::unordered_map<PacketId, Bytes> data_;  // by pair, while under way
  TerminalId woken_ = 0;
  std::int64_t received_ = 0;
  std::int64_t late_ = 0;
};

Exchange::Exchange(const Topology& topology, FlitCount flits, std::shared_ptr<const AllToAll> schedule)
    : flits_(flits),
      terminals_(terminals_per_node(topology)),
      nodes_(topology.terminals() / terminals_),
      schedule_(std::move(schedule)),
      links_out_(topology.routers()),
      links_in_(topology.routers()) {
  topology.for_each_link([&](Address from, const Wire& wire) {
    links_out_[from.router].push_back(from.port);
    links_in_[wire.to.router].push_back(wire.to.port);
  });
}

DirectedPacket Exchange::direct(RouterId origin, RouterId offset) const {
  const unsigned local = (offset - 1) % terminals_;
  return {0, origin * terminals_ + local, (origin + offset) % nodes_ * terminals_ + local, flits_};
}

DirectedPacket Exchange::over(const Topology& topology, Address link) const {
  const auto terminal_for = [this](Address end, const std::vector<std::vector<Port>>& links) {
    const std::vector<Port>& ports = links[end.router];
    return end.router * terminals_ +
           static_cast<TerminalId>(std::ranges::find(ports, end.port) - ports.begin());
  };
  return {0, terminal_for(link, links_out_), terminal_for(topology.output(link).to, links_in_), flits_};
}

std::vector<DirectedPacket> Exchange::census(const Topology& topology) const {
  std::vector<DirectedPacket> listed;
  if (schedule_) {
    topology.for_each_link([&](Address from, const Wire&) { listed.push_back(over(topology, from)); });
    return listed;
  }
  listed.reserve(packets());
  for (RouterId origin = 0; origin < nodes_; ++origin) {
    for (RouterId offset = 1; offset < nodes_; ++offset) listed.push_back(direct(origin, offset));
  }
  return listed;
}

double Exchange::census_bytes() const {
  return schedule_ ? 0 : static_cast<double>(packets() * sizeof(DirectedPacket));
}

double Exchange::queue_bytes() const { return static_cast<double>(packets() * sizeof(DuePacket)); }

std::unique_ptr<Workload> Exchange::operator()(const FabricParams& fabric) const {
  return std::make_unique<Run>(*this, fabric);
}

}  // namespace flitwave
