// The keys of all-reduce, reduce-scatter and all-gather, which run as jobs.
#include <bit>

#include <fmt/format.h>

#include "flitwave/models/topology/grid.hpp"
#include "flitwave/tb/collective/reduction.hpp"
#include "flitwave/tb/scenario/sections/job_reader.hpp"

namespace flitwave {
namespace {

constexpr std::uint64_t kUsualVectorBytes = 1U << 20U;

enum class ReductionAlgorithm : std::uint8_t { ring, halving_doubling, by_dimension };
constexpr auto kReductionAlgorithms = std::to_array<Named<ReductionAlgorithm>>({
    {"ring", ReductionAlgorithm::ring},
    {"halving_doubling", ReductionAlgorithm::halving_doubling},
    {"by_dimension", ReductionAlgorithm::by_dimension},
});

/// The algorithm, as Reduction::rings has it.
std::vector<RankId> read_rings(Section& traffic, const Topology& topology, RankId ranks) {
  const ReductionAlgorithm algorithm =
      traffic.choice("algorithm", kReductionAlgorithms, ReductionAlgorithm::ring);
  if (algorithm == ReductionAlgorithm::ring) return {ranks};
  if (algorithm == ReductionAlgorithm::halving_doubling) {
    if (!std::has_single_bit(ranks))
      traffic.fail(
          "algorithm",
          fmt::format("halving_doubling needs a power of two ranks, and there are {}; use ring, or ranks: {}",
                      ranks, std::bit_floor(ranks)));
    std::vector<RankId> pairs(lowest_bit(ranks), 2);
    return pairs;
  }
  const auto* const grid = dynamic_cast<const Grid*>(&topology);
  if (grid == nullptr) traffic.fail("algorithm", "by_dimension needs a hypercube, HyperX, mesh or torus");
  if (ranks != topology.terminals())
    traffic.fail("algorithm",
                 fmt::format("by_dimension needs a rank on each of the {} terminals, and there are {}",
                             topology.terminals(), ranks));
  std::vector<RankId> rings{grid->terminals_per_router()};
  for (const Grid::Dimension& dimension : grid->dimensions()) rings.push_back(dimension.size);
  return rings;
}

}  // namespace

void read_reduction(bool scatters, bool gathers, Section& root, Section& traffic, const Topology& topology,
                    Scenario& scenario) {
  std::vector<TerminalId> placement = read_ranks(traffic, topology, scenario.fabric.seed);
  Reduction reduction{scatters, gathers,
                      read_rings(traffic, topology, static_cast<RankId>(placement.size()))};
  const std::optional<std::uint64_t> bytes = read_message_size(traffic, flit_bytes_of(root));
  reduction.bytes = bytes ? *bytes : traffic.record("message_bytes", kUsualVectorBytes);
  const std::uint64_t packet_bytes = read_packet_size(traffic, flit_bytes_of(root));
  refuse_oversized_job(root, traffic, reduction.operations());
  JobPlan plan = reduction.plan();
  plan.placement = std::move(placement);
  plan.packet_bytes = packet_bytes;
  adopt_job(root, traffic, topology, std::move(plan), scenario);
}

}  // namespace flitwave
