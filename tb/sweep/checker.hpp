// Checks a sweep's designs with each choice of the varied values, before any of them runs.
#pragma once

#include "flitwave/tb/sweep/axis.hpp"
#include "flitwave/tb/sweep/check_cache.hpp"
#include "flitwave/tb/sweep/design_file.hpp"

namespace flitwave {

Settings settings_of(std::span<const Axis> axes, std::span<const std::string> values);

class PointChecker {
 public:
  /// Make it before opening the designs, so that it can tell if a file changes after it was read.
  explicit PointChecker(const std::filesystem::path& sweep_folder) : cache_(sweep_folder) {}

  /// One check for each choice of values, in the order of `product_of`.
  std::vector<PointCheck> check_product(const DesignFile& design, std::span<const Axis> axes,
                                        unsigned workers);

  /// Puts in the sweep's folder what its points need to run, and what a rerun needs to skip these checks.
  void save() const { cache_.save(); }

 private:
  using Checks = std::map<Settings, PointCheck>;

  void add_missing_checks(const DesignFile& design, const std::vector<Settings>& choices, Checks& checks,
                          unsigned workers);

  CheckCache cache_;
};

}  // namespace flitwave
