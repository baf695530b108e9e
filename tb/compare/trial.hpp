// Two designs, each run on the same seeds.
#pragma once

#include <array>

#include "flitwave/tb/sweep/design_file.hpp"
#include "flitwave/tb/sweep/task.hpp"

namespace flitwave::compare {

struct Side {
  std::string name;
  Scale scale;
  std::vector<Json> runs;  // a row for each of the trial's seeds

  std::size_t count(std::string_view status) const;

  /// The mean of a figure over the runs that have it.
  std::optional<double> mean(const std::string& key) const;
};

struct Trial {
  std::array<Side, 2> sides;
  std::vector<std::uint64_t> seeds;  // on which both designs ran to the end
  std::size_t seeds_wanted = 0;      // which is more, after a request to stop

  /// Whether to answer in ns and Gb/s, as one must where a cycle or a flit is not the same on both sides.
  bool real_units() const;

  /// Whether a run deadlocked, failed a check or crashed.
  bool failed() const;

  /// Whether both sides delivered the same packets in the same cycles, on every seed.
  bool identical() const;

  /// Whether the seed changed nothing, on either side.
  bool deterministic() const;
};

/// Runs both designs on so many seeds, which count up from that of the first of the `scenarios`. Each run
/// reads its design again, because the seed also draws faults and permutations. Throws InputError if a design
/// is refused with some seed.
Trial run_trial(std::span<const DesignFile> designs, std::span<const Scenario> scenarios, std::size_t seeds,
                unsigned workers, const TaskProgress& progress);

}  // namespace flitwave::compare
