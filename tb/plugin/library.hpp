// A plug-in's file, and how its code gets into this process.
#pragma once

#include <filesystem>
#include <string>

#include "flitwave/hw/plugin/plugin.hpp"
#include "flitwave/tb/plugin/culprit.hpp"

namespace flitwave {

/// If this variable of the environment is set and not empty, every plug-in is refused unread.
inline constexpr const char* kNoPluginsVariable = "FLITWAVE_NO_PLUGINS";

class PluginLibrary {
 public:
  /// Reads the file, and runs none of it. Throws PluginError unless it is a plug-in for this very program.
  explicit PluginLibrary(const std::filesystem::path& path);

  const std::string& hash() const { return hash_; }

  /// Loads the library for the life of the process, and asks what it offers. Throws PluginError.
  Plugin load() const;

 private:
  void read(const std::filesystem::path& path);
  void check() const;
  void* open_copy() const;

  Culprit culprit_;
  std::string bytes_;
  std::string hash_;
};

}  // namespace flitwave
