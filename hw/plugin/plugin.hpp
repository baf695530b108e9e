// All that a plug-in includes. A plug-in is a shared library that adds routings, allocators and traffic
// patterns, each with its own keys, to the scenarios that list it under `plugins`.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "flitwave/hw/alloc/allocator.hpp"
#include "flitwave/hw/plugin/stamp.hpp"
#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/topology/hyperx.hpp"
#include "flitwave/models/topology/mesh.hpp"
#include "flitwave/models/topology/torus.hpp"
#include "flitwave/models/traffic/pattern.hpp"

namespace flitwave {

using PluginValue = std::variant<bool, std::int64_t, double, std::string>;

/// A scenario key. The four functions below make one.
struct PluginKey {
  std::string name;
  PluginValue fallback;  // which also gives the key its type
  PluginValue least{};
  PluginValue most{};
  std::vector<std::string> choices{};

  bool operator==(const PluginKey&) const = default;
};

inline PluginKey flag_key(std::string name, bool fallback) { return {std::move(name), fallback}; }

inline PluginKey integer_key(std::string name, std::int64_t fallback, std::int64_t least, std::int64_t most) {
  return {std::move(name), fallback, least, most};
}

inline PluginKey number_key(std::string name, double fallback, double least, double most) {
  return {std::move(name), fallback, least, most};
}

/// The first choice is the default.
inline PluginKey choice_key(std::string name, const std::vector<std::string>& choices) {
  return {.name = std::move(name), .fallback = choices.empty() ? "" : choices.front(), .choices = choices};
}

/// What a scenario gives to the keys of one routing, allocator or pattern. Each value is within its range.
struct PluginSettings {
  bool flag(const std::string& key) const { return get<bool>(key, "flag_key"); }
  std::int64_t integer(const std::string& key) const { return get<std::int64_t>(key, "integer_key"); }
  double number(const std::string& key) const { return get<double>(key, "number_key"); }
  std::string choice(const std::string& key) const { return get<std::string>(key, "choice_key"); }

  std::uint64_t seed = 1;  // follows `run.seed`
  std::map<std::string, PluginValue> values{};

 private:
  template <class T>
  const T& get(const std::string& key, const std::string& kind) const {
    const auto found = values.find(key);
    if (found != values.end() && std::holds_alternative<T>(found->second)) return std::get<T>(found->second);
    throw std::logic_error("'" + key + "' is not declared as its " + kind);
  }
};

/// A factory throws ParameterError(key, reason) to refuse a scenario.
using MakePluginRouting = std::unique_ptr<Routing>(const std::shared_ptr<const Topology>&,
                                                   const RoutingParams&, const PluginSettings&);
using MakePluginAllocator = std::unique_ptr<Allocator>(const AllocatorParams&, const PluginSettings&);
using MakePluginPattern = std::unique_ptr<Pattern>(const Topology&, const PluginSettings&);

template <class Make>
struct PluginEntry {
  std::string name;
  std::function<Make> make;
  std::vector<PluginKey> keys;
};

/// What one library offers.
struct Plugin {
  void add_routing(std::string name, std::function<MakePluginRouting> make,
                   std::vector<PluginKey> keys = {}) {
    routings.push_back({std::move(name), std::move(make), std::move(keys)});
  }
  void add_allocator(std::string name, std::function<MakePluginAllocator> make,
                     std::vector<PluginKey> keys = {}) {
    allocators.push_back({std::move(name), std::move(make), std::move(keys)});
  }
  void add_pattern(std::string name, std::function<MakePluginPattern> make,
                   std::vector<PluginKey> keys = {}) {
    patterns.push_back({std::move(name), std::move(make), std::move(keys)});
  }

  std::vector<PluginEntry<MakePluginRouting>> routings;
  std::vector<PluginEntry<MakePluginAllocator>> allocators;
  std::vector<PluginEntry<MakePluginPattern>> patterns;
};

}  // namespace flitwave

/// Opens the function that fills in a library's `Plugin`. Use it once, outside any namespace.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a parameter
#define FLITWAVE_PLUGIN(plugin)                                                   \
  extern "C" [[gnu::visibility("default")]] const char* flitwave_plugin_stamp() { \
    return FLITWAVE_STAMP_OPENING FLITWAVE_STAMP;                                 \
  }                                                                               \
  extern "C" [[gnu::visibility("default")]] void flitwave_plugin(::flitwave::Plugin& plugin)
// NOLINTEND(bugprone-macro-parentheses)
