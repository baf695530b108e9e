// A section's keys as a table. A row declares a key once: its name, the member that it sets, and the values
// that it may take. The member's present value is the key's default.
#pragma once

#include <algorithm>
#include <concepts>
#include <functional>

#include "flitwave/tb/scenario/sections/section.hpp"

namespace flitwave {

struct Key {
  /// A key that is read together with others, by the code that needs them all.
  Key(const char* key) : Key(key, [](Section&, std::string_view) {}) {}

  /// A key with a reader of its own, which takes it from the section and records it there.
  Key(std::string_view key, std::function<void(Section&, std::string_view key)> reader)
      : name(key), read(std::move(reader)) {}

  template <class T>
  Key(std::string_view key, T& member, T (*reader)(Section&, std::string_view key))
      : Key(key, [=, &member](Section& section, auto) { member = reader(section, key); }) {}

  template <std::integral T>
  Key(std::string_view key, T& member, std::int64_t least, std::int64_t most)
      : Key(key,
            [=, &member](Section& section, auto) { member = section.integer(key, member, least, most); }) {}

  Key(std::string_view key, double& member, double least, double most)
      : Key(key,
            [=, &member](Section& section, auto) { member = section.number(key, member, least, most); }) {}

  Key(std::string_view key, bool& member)
      : Key(key, [=, &member](Section& section, auto) { member = section.flag(key, member); }) {}

  template <class T, std::ranges::range Table>
  Key(std::string_view key, T& member, const Table& choices)
      : Key(key, [key, &member, &choices](Section& section, auto) {
          member = section.choice(key, choices, member);
        }) {}

  std::string_view name;
  std::function<void(Section&, std::string_view key)> read;
};

/// A whole number that has no default. The error for a missing one quotes the member's value as an example.
inline Key required(std::string_view key, unsigned& member, std::int64_t least, std::int64_t most) {
  return {key, [=, &member](Section& section, auto) {
            section.require(key, std::to_string(member));
            member = section.integer(key, member, least, most);
          }};
}

/// Rows for a time, a size and a rate, each of which may be given in real units.
template <std::integral T>
Key cycles_key(std::string_view key, T& member, Cycle least, Cycle most) {
  return {key, [=, &member](Section& section, auto) {
            member = static_cast<T>(section.cycles(key, member, least, most));
          }};
}

inline Key flits_key(std::string_view key, FlitCount& member, FlitCount least) {
  return {key, [=, &member](Section& section, auto) { member = section.flits(key, member, least); }};
}

inline Key rate_key(std::string_view key, double& member, double least) {
  return {key, [=, &member](Section& section, auto) { member = section.rate(key, member, least); }};
}

/// Leaves a key out of the resolved scenario unless it is given.
inline Key if_given(const Key& key) {
  return {key.name, [read = key.read](Section& section, std::string_view name) {
            if (section.peek(name)) read(section, name);
          }};
}

/// The order of the rows is that of the keys in error messages and in the resolved scenario.
using KeyTable = std::vector<Key>;

/// The names in a table of keys or of choices.
template <class Table>
Keys row_names(const Table& table) {
  Keys names;
  for (const auto& row : table) names.push_back(row.name);
  return names;
}

inline Keys names_of(const KeyTable& table) { return row_names(table); }

/// The keys of a table that a function builds around its argument.
template <class Target>
Keys names_of(KeyTable (*table_for)(Target&)) {
  Target unused{};
  return names_of(table_for(unused));
}

inline KeyTable operator+(KeyTable table, const KeyTable& more) {
  table.insert(table.end(), more.begin(), more.end());
  return table;
}

/// Both lists, without repeats.
inline Keys operator+(Keys keys, const Keys& more) {
  for (const std::string_view key : more) {
    if (std::ranges::count(keys, key) == 0) keys.push_back(key);
  }
  return keys;
}

/// Reads every key of the table, or just those in `only`.
inline void read_keys(Section& section, const KeyTable& table, const Keys& only = {}) {
  for (const Key& key : table) {
    if (only.empty() || std::ranges::count(only, key.name) > 0) key.read(section, key.name);
  }
}

/// Reads the whole section under `key`, and records it in its parent.
inline void read_section(Section& parent, std::string_view key, const KeyTable& table) {
  Section section = parent.nested(parent.take(key).value_or(parent.at(key)), names_of(table));
  read_keys(section, table);
  parent.record(key, section.resolved());
}

}  // namespace flitwave
