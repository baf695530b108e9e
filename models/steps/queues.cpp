// A packet is routed as it reaches a router, and joins the queue of its next link. In a multibutterfly it
// takes whichever link has room, so a router has one queue instead, and routes its packets anew in each step.
#include <algorithm>

#include "flitwave/models/routing/route_selector.hpp"
#include "flitwave/models/steps/ledger.hpp"

namespace flitwave {
namespace {

/// A packet's state. Routing works on a copy, so a failed move leaves no trace, even in the random stream.
struct Flight {
  Header header;
  Address input;
  Random random;
  VcClass vc_class = kNoClass;  // of arrival; once routed, of departure
  Port output = 0;              // once routed
  bool ejects = false;          // likewise
  std::uint32_t hops = 0;
  std::uint32_t hops_left = 0;  // to its intermediate, or else its destination; kept only for priority
};

/// A packet's place in a queue. The least ticket leaves first.
struct Ticket {
  std::int64_t rank;
  Cycle arrived;
  StepId id;

  auto operator<=>(const Ticket&) const = default;
};

class Queues final : public Mover {
 public:
  Queues(const Routing& routing, const StepParams& params, std::uint64_t seed, Ledger& ledger)
      : routing_(routing),
        topology_(routing.topology()),
        params_(params),
        ledger_(ledger),
        selector_(routing),
        queue_per_router_(topology_.path_traits().by_room),
        barrier_closed_(params.barrier && routing.traits().intermediates == Intermediates::always),
        queues_(queue_per_router_ ? topology_.routers() : ledger.links()),
        routers_(topology_.routers()) {
    flights_.reserve(ledger.packets().size());
    for (const StepPacket& packet : ledger.packets()) {
      flights_.push_back({{topology_.ejection(packet.to)},
                          topology_.injection(packet.from),
                          Random(seed, Purpose::routing, flights_.size())});
    }
  }

  bool enter(StepId id) override { return arrive(id, flights_[id]); }

  bool step() override {
    std::vector<std::pair<RouterId, std::size_t>> left;
    for (const Ticket& ticket : take_contenders()) {
      const RouterId router = flights_[ticket.id].input.router;
      const std::size_t queue = queue_of(flights_[ticket.id]);
      if (send(ticket.id)) {
        left.emplace_back(router, queue);
      } else {
        push(queue, ticket);
      }
    }
    for (const auto& [router, queue] : left) {
      --routers_[router].held;
      --queues_[queue].held;
    }
    return !left.empty();
  }

 private:
  // A packet is `held` until the end of the step in which it leaves.
  struct Queue {
    LeastFirst<Ticket> waiting;
    std::uint32_t held = 0;
  };

  struct Router {
    std::uint32_t held = 0;
    Cycle last_sent = 0;
  };

  struct QueueLengths final : Congestion {
    QueueLengths(const Queues& all, RouterId router) : queues(all), here(router) {}
    FlitCount flits(Port output) override { return queues.congestion_at({here, output}); }

    const Queues& queues;
    RouterId here;
  };

  std::size_t queue_of(const Flight& flight) const {
    return queue_per_router_ ? flight.input.router : ledger_.link({flight.input.router, flight.output});
  }

  bool has_room(RouterId router, std::size_t queue) const {
    return routers_[router].held < params_.router_limit && queues_[queue].held < params_.queue_limit;
  }

  void push(std::size_t queue, const Ticket& ticket) {
    if (queues_[queue].waiting.empty()) occupied_.push_back(queue);
    queues_[queue].waiting.push(ticket);
  }

  /// The first packet of each link's queue, or all of a router's, in order of priority.
  std::vector<Ticket> take_contenders() {
    StepResults& results = ledger_.results();
    std::vector<Ticket> contenders;
    for (const std::size_t index : std::exchange(occupied_, {})) {
      Queue& queue = queues_[index];
      const RouterId router = flights_[queue.waiting.top().id].input.router;
      results.max_queue = std::max(results.max_queue, queue.held);
      results.max_held = std::max(results.max_held, routers_[router].held);
      do {
        contenders.push_back(queue.waiting.top());
        queue.waiting.pop();
      } while (queue_per_router_ && !queue.waiting.empty());
      if (!queue.waiting.empty()) occupied_.push_back(index);
    }
    std::ranges::sort(contenders);
    return contenders;
  }

  /// The length of a link's queue. With a queue per router: 0, or huge if the link or its far end is full.
  FlitCount congestion_at(Address output) const {
    constexpr FlitCount kFull = 1U << 31U;
    if (!queue_per_router_) return static_cast<FlitCount>(queues_[ledger_.link(output)].waiting.size());
    if (ledger_.taken(output)) return kFull + 1;
    const RouterId next = topology_.output(output).to.router;
    return has_room(next, next) ? 0 : kFull;
  }

  Flight route(const Flight& arrived) {
    Flight flight = arrived;
    const RouterId here = flight.input.router;
    QueueLengths congestion(*this, here);
    const Decision decision =
        selector_.select(flight.header, flight.input, flight.vc_class, congestion, flight.random);
    flight.output = decision.port;
    flight.ejects = decision.ejects();
    if (flight.ejects) return flight;
    flight.vc_class = static_cast<VcClass>(lowest_bit(decision.classes));
    if (params_.priority == StepPriority::fifo) return flight;
    // A hop of an oblivious route is one hop nearer, which spares a walk along the rest.
    if (arrived.hops_left > 1 && !routing_.traits().adaptive_hops) {
      --flight.hops_left;
    } else {
      const RouterId via = flight.header.intermediate;
      flight.hops_left =
          routing_.shortest(here, via != kNoRouter ? via : flight.header.destination.router).hops;
    }
    return flight;
  }

  /// Routes and queues a packet, and returns whether there was room. One that is delivered or waits at the
  /// barrier needs none.
  bool arrive(StepId id, const Flight& arrived) {
    const Flight routed = route(arrived);
    if (barrier_closed_ && routed.header.intermediate == kNoRouter) {
      flights_[id] = arrived;
      wait_at_barrier(id);
    } else if (routed.ejects) {
      ledger_.deliver(id, arrived.hops);
    } else {
      const RouterId router = arrived.input.router;
      const std::size_t queue = queue_of(routed);
      if (!has_room(router, queue)) return false;
      ++routers_[router].held;
      ++queues_[queue].held;
      const std::int64_t hops = routed.hops_left;
      push(queue, {params_.priority == StepPriority::farthest_first ? -hops : hops, ledger_.now(), id});
      flights_[id] = queue_per_router_ ? arrived : routed;
    }
    return true;
  }

  void wait_at_barrier(StepId id) {
    StepResults& results = ledger_.results();
    at_barrier_.push_back(id);
    if (at_barrier_.size() + results.unroutable < results.created) return;
    barrier_closed_ = false;
    results.barrier_step = ledger_.now();
    for (const StepId each : at_barrier_) ledger_.offer_again(each);
  }

  bool send(StepId id) {
    Router& router = routers_[flights_[id].input.router];
    if (params_.single_port && router.last_sent == ledger_.now()) return false;
    Flight flight = queue_per_router_ ? route(flights_[id]) : flights_[id];
    const Address output{flight.input.router, flight.output};
    if (ledger_.taken(output)) return false;
    flight.input = topology_.output(output).to;
    ++flight.hops;
    if (!arrive(id, flight)) return false;
    ledger_.cross(output);
    router.last_sent = ledger_.now();
    return true;
  }

  const Routing& routing_;
  const Topology& topology_;
  const StepParams& params_;
  Ledger& ledger_;
  RouteSelector selector_;
  bool queue_per_router_;
  bool barrier_closed_;
  std::vector<Flight> flights_;
  std::vector<Queue> queues_;
  std::vector<Router> routers_;
  std::vector<std::size_t> occupied_;  // the queues with a packet waiting
  std::vector<StepId> at_barrier_;
};

}  // namespace

std::unique_ptr<Mover> make_queues(const Routing& routing, const StepParams& params, std::uint64_t seed,
                                   Ledger& ledger) {
  return std::make_unique<Queues>(routing, params, seed, ledger);
}

}  // namespace flitwave
