// Checks a sweep's scenario with each choice of the varied values, before any of them runs.
#pragma once

#include "flitwave/tb/scenario/yaml/document.hpp"
#include "flitwave/tb/sweep/axis.hpp"
#include "flitwave/tb/sweep/check_cache.hpp"

namespace flitwave {

/// Each is KEY=VALUE.
using Settings = std::vector<std::string>;

Settings settings_of(std::span<const Axis> axes, std::span<const std::string> values);

class PointChecker {
 public:
  /// Parses the scenario's file, once. Throws InputError.
  PointChecker(const std::filesystem::path& path, const Settings& settings, bool steps,
               const std::filesystem::path& sweep_folder);

  /// The scenario with further settings. Throws InputError.
  Scenario read(Settings settings) const;

  /// One check for each choice of values, in the order of `product_of`.
  std::vector<PointCheck> check_product(std::span<const Axis> axes, unsigned workers);

  /// Puts in the sweep's folder what its points need to run, and what a rerun needs to skip these checks.
  void save() const { cache_.save(); }

 private:
  using Checks = std::map<Settings, PointCheck>;

  void add_missing_checks(const std::vector<Settings>& choices, Checks& checks, unsigned workers);
  PointCheck check(const Settings& settings, SharedLists& lists) const;
  std::string cache_key(const Settings& settings) const;

  CheckCache cache_;
  Document document_;
  std::optional<Model> model_;  // none: each point's own
  std::string identity_;        // a hash of the scenario before anything is varied
};

}  // namespace flitwave
