// A pair is origin * nodes + (destination - origin) mod nodes. Each hop of its message is a send and then a
// receive, both with the label hop * nodes^2 + pair.
#include "flitwave/tb/collective/exchange.hpp"

#include <algorithm>

#include "flitwave/tb/collective/collective.hpp"

namespace flitwave {
namespace {

/// The ports of each router's links, in the order of the terminals that use them.
struct LinkPorts {
  explicit LinkPorts(const Topology& topology) : out(topology.routers()), in(topology.routers()) {
    topology.for_each_link([&](Address from, const Wire& wire) {
      out[from.router].push_back(from.port);
      in[wire.to.router].push_back(wire.to.port);
    });
  }

  std::vector<std::vector<Port>> out;
  std::vector<std::vector<Port>> in;
};

/// Each receive, which has an odd id, must have matched the send with its own label.
DataCheck check_exchange(const Exchange& exchange, const Job& job, std::span<const OperationOutcome> outcomes,
                         Cycle slot) {
  DataCheck check;
  std::int64_t received = 0;
  std::int64_t late = 0;
  std::int64_t slots = 0;
  for (OperationId id = 1; id < job.size(); id += 2) {
    const OperationOutcome& outcome = outcomes[id];
    slots = std::max(slots, job[id].tag + 1);
    if (outcome.end == kNever) continue;
    if (job[outcome.partner].label != job[id].label) check.wrong = job[id].rank;
    const bool is_last_hop =
        id + 1 == job.size() || job[id + 1].label < std::uint64_t{exchange.nodes} * exchange.nodes;
    received += is_last_hop && !outcomes[outcome.partner].damaged ? 1 : 0;
    late += outcome.end > (job[id].tag + 1) * slot ? 1 : 0;
  }
  check.figures = {{"nodes", exchange.nodes},
                   {"received", received},
                   {"missed", static_cast<std::int64_t>(exchange.pairs()) - received},
                   {"bytes_checked", received * static_cast<std::int64_t>(exchange.bytes)}};
  if (slot > 0)
    check.figures.insert(check.figures.end(), {{"slots", slots}, {"slot_cycles", slot}, {"late", late}});
  return check;
}

class ExchangeWriter {
 public:
  explicit ExchangeWriter(const Exchange& exchange) : exchange_(exchange) {}

  /// Calls visit(origin, offset) for each pair, in order.
  void for_each_pair(auto visit) const {
    for (RankId origin = 0; origin < exchange_.nodes; ++origin) {
      for (RankId offset = 1; offset < exchange_.nodes; ++offset) visit(origin, offset);
    }
  }

  OperationId next_id() const { return static_cast<OperationId>(operations_.size()); }

  void add_hop(RankId from, RankId to, std::uint32_t label, std::int64_t tag,
               std::optional<OperationId> after) {
    if (after) dependencies_.push_back({*after, next_id()});
    dependencies_.push_back({next_id(), next_id() + 1, true});  // keeps the queues of receives short
    Operation end{.kind = Operation::Kind::send,
                  .rank = from,
                  .peer = to,
                  .label = label,
                  .tag = tag,
                  .amount = exchange_.bytes};
    operations_.push_back(end);
    end.kind = Operation::Kind::receive;
    std::swap(end.rank, end.peer);
    operations_.push_back(end);
  }

  JobPlan plan(bool in_slots) && {
    const double nodes = exchange_.nodes;
    return {{exchange_.nodes * exchange_.ranks_per_node, std::move(operations_), std::move(dependencies_)},
            CollectiveFacts{nodes * static_cast<double>(exchange_.bytes), (nodes - 1) / nodes,
                            std::bind_front(check_exchange, exchange_)},
            in_slots};
  }

 private:
  Exchange exchange_;
  std::vector<Operation> operations_;
  std::vector<JobDependency> dependencies_;
};

class OwnLinks final : public Routing {
 public:
  explicit OwnLinks(const std::shared_ptr<const Routing>& base)
      : Routing({base, &base->topology()}, base->params(),
                {.vc_classes = base->traits().vc_classes, .adaptive_hops = base->traits().adaptive_hops}),
        base_(base),
        ports_(topology()),
        terminals_(terminals_per_node(topology())) {}

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    base_->list_routes(query, routes);
    const std::vector<Port>& links = ports_.out[query.here];
    const std::size_t terminal = query.input - topology().injection(query.here * terminals_).port;
    if (query.vc_class != kNoClass || terminal >= links.size()) return;
    for (Route route : routes) {
      const Port own = links[terminal];
      if (route.hop.next != query.target || own < route.hop.port || own >= route.hop.port + route.hop.links)
        continue;
      route.hop.port = own;
      route.hop.links = 1;
      return routes.assign(1, route);
    }
  }

 private:
  std::shared_ptr<const Routing> base_;
  LinkPorts ports_;
  unsigned terminals_;  // per router
};

}  // namespace

JobPlan Exchange::direct(bool pairwise) const {
  ExchangeWriter writer(*this);
  writer.for_each_pair([&](RankId origin, RankId offset) {
    const unsigned local = (offset - 1) % ranks_per_node;
    // With `pairwise`, this send waits for the origin's receive of the round before. Each pair has a send and
    // then a receive, and the pairs are in the order of `for_each_pair`, which gives that receive's id.
    const RankId last_sender = (origin + nodes - (offset - 1)) % nodes;
    const OperationId last_receive = 2 * (last_sender * (nodes - 1) + offset - 2) + 1;
    writer.add_hop(origin * ranks_per_node + local, (origin + offset) % nodes * ranks_per_node + local,
                   origin * nodes + offset, 0,
                   pairwise && offset > 1 ? std::optional(last_receive) : std::nullopt);
  });
  return std::move(writer).plan(false);
}

JobPlan Exchange::scheduled(const Topology& topology, const AllToAll& schedule) const {
  const LinkPorts links(topology);
  const auto rank_for = [this](Address end, const std::vector<std::vector<Port>>& ports) {
    const std::vector<Port>& own = ports[end.router];
    return end.router * ranks_per_node + static_cast<RankId>(std::ranges::find(own, end.port) - own.begin());
  };
  ExchangeWriter writer(*this);
  writer.for_each_pair([&](RankId origin, RankId offset) {
    std::uint32_t label = origin * nodes + offset;
    std::optional<OperationId> received;
    for (const auto& [time, from] : schedule.path(origin, (origin + offset) % nodes)) {
      writer.add_hop(rank_for(from, links.out), rank_for(topology.output(from).to, links.in), label, time - 1,
                     received);
      received = writer.next_id() - 1;
      label += nodes * nodes;
    }
  });
  return std::move(writer).plan(true);
}

std::shared_ptr<const Routing> over_own_links(const std::shared_ptr<const Routing>& routing) {
  return std::make_shared<OwnLinks>(routing);
}

}  // namespace flitwave
