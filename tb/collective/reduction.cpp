// The vector has one block for each rank. Each step of a rank is a send and a receive, so a job's even
// operations are its sends.
#include "flitwave/tb/collective/reduction.hpp"

#include <numeric>
#include <unordered_map>

#include <boost/icl/interval_map.hpp>
#include <boost/icl/right_open_interval.hpp>

namespace flitwave {
namespace {

using Blocks = boost::icl::right_open_interval<RankId>;

/// What a send carries. A rank gives up a partial sum that it sends, and keeps a finished block.
struct Cargo {
  Blocks blocks;
  bool kept;
};

/// A rank's place in one of its rings, which splits a run of blocks into a part for each member. The
/// functions give the position, rank and part of the member that is so many steps back round the ring.
struct RingPlace {
  RankId members;
  RankId position;
  RankId stride;  // from one member's rank to the next
  RankId first_block;
  RankId part_blocks;

  RankId position_back(RankId steps) const { return (position + members - steps) % members; }
  RankId rank_back(RankId rank, RankId steps) const {
    return rank + (position_back(steps) - position) * stride;
  }
  Blocks part_back(RankId steps) const {
    const RankId first = first_block + position_back(steps) * part_blocks;
    return {first, first + part_blocks};
  }
};

std::vector<RingPlace> places_of(RankId rank, const Reduction& reduction) {
  std::vector<RingPlace> places;
  RankId stride = 1;
  for (Blocks own(0, reduction.ranks()); const RankId members : reduction.rings) {
    places.push_back(
        {members, rank / stride % members, stride, own.lower(), (own.upper() - own.lower()) / members});
    own = places.back().part_back(0);
    stride *= members;
  }
  return places;
}

/// Each value is the sum of a random weight for each contribution that a run of blocks holds. A missing or a
/// doubled contribution changes the sum, and the check costs nothing per byte.
using Holdings = boost::icl::interval_map<RankId, std::uint64_t, boost::icl::partial_absorber, std::less,
                                          boost::icl::inplace_plus, boost::icl::inter_section, Blocks>;

/// The sends that started and the receives that ended, in the order in which they touched the data.
std::vector<OperationId> in_order_of_effect(std::span<const OperationOutcome> outcomes) {
  const auto moment = [&](OperationId id) { return id % 2 == 0 ? outcomes[id].start : outcomes[id].end; };
  std::vector<OperationId> order = id_range(0, outcomes.size());
  std::erase_if(order, [&](OperationId id) { return moment(id) == kNever; });
  std::ranges::stable_sort(order, {}, moment);
  return order;
}

/// Replays the data through the messages as the run matched them.
DataCheck check_contributions(const Reduction& reduction, std::span<const Cargo> cargoes, const Job& job,
                              std::span<const OperationOutcome> outcomes) {
  const Blocks whole(0, job.ranks());
  const auto own_block = [&](RankId rank) { return places_of(rank, reduction).back().part_back(0); };
  std::uint64_t total = 0;
  for (RankId rank = 0; rank < job.ranks(); ++rank) total += mix(rank + 1);
  std::vector<Holdings> held;
  for (RankId rank = 0; rank < job.ranks(); ++rank)
    held.emplace_back(reduction.scatters ? Holdings::value_type(whole, mix(rank + 1))
                                         : Holdings::value_type(own_block(rank), total));

  std::unordered_map<OperationId, Holdings> carried;
  for (const OperationId id : in_order_of_effect(outcomes)) {
    Holdings& data = held[job[id].rank];
    if (id % 2 == 0) {
      const auto& [blocks, kept] = cargoes[id / 2];
      if (!outcomes[id].damaged) boost::icl::add_intersection(carried[id], data, blocks);
      if (!kept) data.erase(blocks);
    } else if (const auto cargo = carried.extract(outcomes[id].partner)) {
      data += cargo.mapped();
    }
  }

  DataCheck check;
  std::int64_t correct = 0;
  for (RankId rank = 0; rank < job.ranks(); ++rank) {
    const bool right =
        held[rank] == Holdings(Holdings::value_type(reduction.gathers ? whole : own_block(rank), total));
    correct += right ? 1 : 0;
    if (!right && !check.wrong) check.wrong = rank;
  }
  check.figures = {{"nodes", job.ranks()}, {"correct", correct}};
  return check;
}

}  // namespace

RankId Reduction::ranks() const {
  return std::reduce(rings.begin(), rings.end(), RankId{1}, std::multiplies());
}

double Reduction::operations() const {
  const double steps = std::reduce(rings.begin(), rings.end(), 0.0) - static_cast<double>(rings.size());
  return 2 * steps * ranks() * (scatters && gathers ? 2 : 1);
}

JobPlan Reduction::plan() const {
  const RankId count = ranks();
  const auto bytes_before = [&](RankId block) {
    return bytes / count * block + std::min<std::uint64_t>(block, bytes % count);
  };
  const auto bytes_in = [&](Blocks blocks) {
    return bytes_before(blocks.upper()) - bytes_before(blocks.lower());
  };
  std::vector<Operation> listed;
  std::vector<JobDependency> dependencies;
  std::vector<Cargo> cargoes;
  listed.reserve(static_cast<std::size_t>(operations()));
  dependencies.reserve(listed.capacity());
  for (RankId rank = 0; rank < count; ++rank) {
    std::int64_t step = 0;
    const auto run_ring = [&](const RingPlace& ring, bool gathering) {
      for (RankId back = gathering ? 0 : 1, left = ring.members - 1; left > 0; ++back, --left, ++step) {
        const auto send = static_cast<OperationId>(listed.size());
        cargoes.push_back({ring.part_back(back), gathering});
        listed.push_back({.kind = Operation::Kind::send,
                          .rank = rank,
                          .peer = ring.rank_back(rank, ring.members - 1),
                          .label = send / 2,
                          .tag = step,
                          .amount = bytes_in(ring.part_back(back))});
        listed.push_back({.kind = Operation::Kind::receive,
                          .rank = rank,
                          .peer = ring.rank_back(rank, 1),
                          .tag = step,
                          .amount = bytes_in(ring.part_back(back + 1))});
        if (step > 0) dependencies.push_back({send - 1, send});
        dependencies.push_back({send, send + 1, true});
      }
    };
    const std::vector<RingPlace> places = places_of(rank, *this);
    for (std::size_t at = 0; scatters && at < places.size(); ++at) run_ring(places[at], false);
    for (std::size_t at = places.size(); gathers && at > 0; --at) run_ring(places[at - 1], true);
  }
  auto check = [reduction = *this, cargoes = std::move(cargoes)](
                   const Job& job, std::span<const OperationOutcome> outcomes, Cycle /*slot_cycles*/) {
    return check_contributions(reduction, cargoes, job, outcomes);
  };
  return {{count, std::move(listed), std::move(dependencies)},
          CollectiveFacts{static_cast<double>(bytes), (scatters && gathers ? 2.0 : 1.0) * (count - 1) / count,
                          std::move(check)}};
}

}  // namespace flitwave
