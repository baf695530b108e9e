#include "flitwave/tb/explain/journey.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace flitwave {
namespace {

class Account {
 public:
  explicit Account(const Journey& journey) : stays_(journey.stays) {}

  void charge(std::size_t stay, Cause cause, Cycle cycles, std::optional<PacketId> blocker = {}) {
    if (cycles <= 0) return;
    const auto [found, is_new] = position_.try_emplace({stay, cause, blocker}, charges.size());
    if (is_new) charges.push_back({stay, cause, blocker});
    charges[found->second].cycles += cycles;
  }

  /// Charges the waits in the cycles from .. until-1 of a stay.
  void charge_waits(std::size_t stay, Cycle from, Cycle until) {
    const std::vector<Wait>& waits = stays_[stay].waits;
    for (auto wait = std::ranges::upper_bound(waits, from, {}, &Wait::end);
         wait != waits.end() && wait->from < until; ++wait) {
      charge(stay, wait->cause, std::min(wait->end(), until) - std::max(wait->from, from), wait->blocker);
    }
  }

  /// Charges the `lag` cycles by which the tail fell behind the head. It walks the critical path back from
  /// the tail's last departure: each flit was held up either by the flit ahead of it or by its own arrival.
  void charge_tail_lag(Cycle lag) {
    std::size_t stay = stays_.size() - 1;
    for (std::size_t flit = stays_[stay].departures.size() - 1; lag > 0 && flit > 0;) {
      const Cycle arrived = stays_[stay].arrivals[flit];
      const Cycle left = stays_[stay].departures[flit];
      // Under a speed-up, a flit can leave in the same cycle as the one ahead of it.
      const Cycle at_front = std::min(stays_[stay].departures[flit - 1] + 1, left);
      const Cycle waited = std::min(lag, left - std::max(arrived, at_front));
      charge_waits(stay, left - waited, left);
      lag -= waited;
      --(at_front >= arrived ? flit : stay);
    }
    charge(stay, Cause::crossbar, lag);  // under a fractional speed-up, the tail may have met fewer steps
  }

  std::vector<Charge> charges;

 private:
  const std::vector<Stay>& stays_;
  std::map<std::tuple<std::size_t, Cause, std::optional<PacketId>>, std::size_t> position_;
};

std::vector<Charge> account_for_flit(const Journey& journey, const Topology& topology,
                                     const Pipeline& pipeline) {
  Account account(journey);
  account.charge_waits(0, journey.message.created, journey.stays.front().departures[*journey.followed]);
  account.charge(0, Cause::serialisation, *journey.followed + 1);
  account.charge(0, Cause::link, topology.terminal_delay(journey.message.source));
  std::vector<std::size_t> owed;  // for each added hop that is still to come, the stay that added it
  for (std::size_t index = 1; index < journey.stays.size(); ++index) {
    const Stay& stay = journey.stays[index];
    const Wire wire = topology.output({stay.input.router, *stay.output});
    account.charge_waits(index, stay.arrivals.front(), stay.departures.front());
    owed.insert(owed.end(), stay.hops_added, index);
    const bool added = !owed.empty() && wire.to_router();
    for (const auto& [cause, cycles] : {std::pair(Cause::route, pipeline.route),
                                        {Cause::vc_alloc, pipeline.vc_alloc},
                                        {Cause::switch_alloc, pipeline.switch_alloc},
                                        {Cause::crossbar, pipeline.crossbar},
                                        {Cause::link, wire.delay}}) {
      added ? account.charge(owed.back(), Cause::deflection, cycles, journey.stays[owed.back()].deflected_by)
            : account.charge(index, cause, cycles);
    }
    if (added) owed.pop_back();
  }
  return account.charges;
}

}  // namespace

std::vector<Charge> account_for(const Journey& journey, const FabricParams& fabric) {
  const Topology& topology = fabric.routing->topology();
  const RouterParams& router = fabric.router;
  if (journey.followed) return account_for_flit(journey, topology, router.pipeline);
  Account account(journey);
  const auto charge_link = [&](std::size_t stay, const LinkTiming& link) {
    account.charge(stay, Cause::serialisation, link.serialisation);
    account.charge(stay, Cause::link, link.wire);
  };
  for (std::size_t index = 0; index < journey.stays.size(); ++index) {
    const Stay& stay = journey.stays[index];
    account.charge_waits(index, stay.arrivals.front(),
                         stay.departures.empty() ? journey.until : stay.departures.front());
    if (stay.departures.empty()) break;
    if (index == 0) {
      account.charge(index, Cause::serialisation, journey.delivered ? journey.message.flits : 1);
      charge_link(index, fabric.injection_link(journey.message.source).timing);
    } else if (router.has_output_queues() && !stay.at_output) {
      account.charge(index, Cause::switch_alloc, 1);
      account.charge(index, Cause::crossbar,
                     journey.stays[index + 1].arrivals.front() - stay.departures.front());
    } else {
      account.charge(index, Cause::switch_alloc, stay.at_output ? 0 : router.pipeline.switch_alloc);
      account.charge(index, Cause::crossbar, stay.at_output ? 0 : router.pipeline.crossbar);
      charge_link(
          index,
          fabric.link_from(stay.input.router, topology.output({stay.input.router, *stay.output})).timing);
    }
  }
  if (journey.delivered) {
    const std::vector<Cycle>& last = journey.stays.back().departures;
    account.charge_tail_lag(last.back() - last.front() - (journey.message.flits - 1));
    const Cycle tail_arrived =
        last.back() + fabric.ejection_link(journey.message.destination).timing.flit_latency();
    account.charge(journey.stays.size() - 1, Cause::receiver, journey.until - tail_arrived);
  }
  return account.charges;
}

}  // namespace flitwave
