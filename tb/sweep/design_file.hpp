// A scenario's file as `sweep` and `compare` take it: parsed once, named, and then read with many settings.
#pragma once

#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/scenario/yaml/document.hpp"

namespace flitwave {

/// Each is KEY=VALUE.
using Settings = std::vector<std::string>;

struct DesignFile {
  std::string name;
  Document document;
  std::optional<Model> model;  // none: whichever the settings make its own
  std::string identity;        // a hash of the scenario before any further setting

  std::string path() const { return document.files.front().string(); }

  /// The message with the file's path in front, unless it starts with that already.
  std::string about(const std::string& message) const {
    return message.starts_with(path() + ':') ? message : path() + ": " + message;
  }

  /// The scenario with further settings, and without its expectations. Throws InputError.
  Scenario read(Settings settings) const;
};

/// The files' names without their extensions. Names that would be equal get as many of their folders as
/// tell them apart, or else are the whole paths.
std::vector<std::string> design_names(std::span<const std::string> paths);

/// Throws InputError, also if only some of the files are step scenarios and `steps` is not set.
std::vector<DesignFile> open_designs(std::span<const std::string> paths, const Settings& settings,
                                     bool steps);

}  // namespace flitwave
