// The routings, allocators and patterns that one scenario's plug-ins add to the built-in tables.
#pragma once

#include <filesystem>
#include <map>
#include <string_view>
#include <vector>

#include "flitwave/hw/plugin/plugin.hpp"
#include "flitwave/tb/plugin/culprit.hpp"

namespace flitwave {

template <class Make>
struct PluginRow : PluginEntry<Make> {
  Culprit culprit;
};

/// The names and the keys that are built in, for one kind of row.
struct TakenNames {
  std::vector<std::string_view> names;
  std::vector<std::string_view> keys;
};

template <class Make>
class PluginTable {
 public:
  /// `kind` is a word such as "routing". Throws PluginError if a name or a key is malformed or taken.
  void add(const std::string& file, std::string_view kind, std::vector<PluginEntry<Make>> entries,
           const TakenNames& built_in);

  /// Their names are in canonical spelling, and those of their keys as the plug-in gave them.
  const std::vector<PluginRow<Make>>& rows() const { return rows_; }

  /// Null if no plug-in has this name.
  const PluginRow<Make>* find(std::string_view name) const;

  /// In canonical spelling.
  std::vector<std::string_view> keys() const;

 private:
  void add_key(const std::string& file, const Culprit& culprit, const PluginKey& key,
               const TakenNames& built_in);

  std::vector<PluginRow<Make>> rows_;
  std::map<std::string, std::string> file_of_name_;
  std::map<std::string, std::pair<std::string, PluginKey>> keys_;  // each with the file that declares it
};

struct PluginRegistry {
  /// The keys that the plug-ins add to a section, by its dotted name.
  std::vector<std::string_view> keys_of(std::string_view section) const;

  std::vector<std::filesystem::path> files;
  PluginTable<MakePluginRouting> routings;
  PluginTable<MakePluginAllocator> allocators;
  PluginTable<MakePluginPattern> patterns;
};

}  // namespace flitwave
