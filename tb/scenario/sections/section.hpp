// One map of a scenario, read key by key. It refuses keys that it does not know and keys that go unread, and
// records each value that it hands out, default or not, so that results can carry the whole scenario.
#pragma once

#include <optional>
#include <set>

#include <nlohmann/json.hpp>

#include "flitwave/models/core/named.hpp"
#include "flitwave/tb/io/json.hpp"
#include "flitwave/tb/scenario/sections/units.hpp"
#include "flitwave/tb/scenario/yaml/value.hpp"

namespace flitwave {

struct PluginRegistry;

using Keys = std::vector<std::string_view>;

/// A section's keys, by its dotted name: such as "router", "traffic.flows.N", or "" for the top level.
Keys keys_of(std::string_view section);

/// Where a key that was put in the wrong section belongs, such as "router.vcs" for "vcs". Empty if nowhere.
std::string home_of(std::string_view key);

class Section {
 public:
  /// Refuses any key that is not among `keys`. An empty value counts as an empty map. A section that has
  /// times, sizes or rates needs `units`, which must outlive it.
  Section(Value value, const Keys& keys, Units* units = nullptr);

  /// A section somewhere within this one.
  Section nested(Value value, const Keys& keys) const;
  Units& units() const { return *units_; }

  /// The plug-ins of this section and those within it, which must outlive them. Null stands for none.
  void use_plugins(const PluginRegistry* plugins) { plugins_ = plugins; }
  const PluginRegistry& plugins() const;

  /// As `keys_of`, with the keys that the plug-ins add.
  Keys all_keys_of(std::string_view section) const;

  /// The section under a key, or an empty one if the key is absent.
  Section section(std::string_view key) {
    return nested(take(key).value_or(at(key)), all_keys_of(at(key).key()));
  }

  /// The value under a key, or an empty one at the section's place if the key is absent.
  Value at(std::string_view key) const;

  /// `take` and `require` mark the key as read, and `peek` does not.
  std::optional<Value> peek(std::string_view key) const;
  std::optional<Value> take(std::string_view key);
  Value require(std::string_view key, std::string_view example);

  /// Like `take`, but a word such as `none` or `auto` counts as leaving the key out.
  std::optional<Value> take_unless(std::string_view key, std::string_view word);

  template <class Integer>
  Integer integer(std::string_view key, Integer fallback, std::int64_t least, std::int64_t most) {
    const std::optional<Value> value = take(key);
    return record(key, value ? static_cast<Integer>(value->integer(least, most)) : fallback);
  }

  /// These also take real units, and record what those come to.
  Cycle cycles(std::string_view key, Cycle fallback, Cycle least, Cycle most);
  FlitCount flits(std::string_view key, FlitCount fallback, FlitCount least);
  double rate(std::string_view key, double fallback, double least);

  double number(std::string_view key, double fallback, double least, double most);
  bool flag(std::string_view key, bool fallback);

  /// Records the canonical name of the choice.
  template <class Table, class T>
  T choice(std::string_view key, const Table& table, const T& fallback) {
    const std::optional<Value> value = take(key);
    T chosen = value ? value->choice(table).value : fallback;
    record(key, name_of(table, chosen));
    return chosen;
  }

  template <class T>
  T record(std::string_view key, T value) {
    resolved_[std::string(key)] = value;
    return value;
  }

  /// Of keys that exclude each other, picks the first given in the highest layer; by default, the last.
  std::string_view ruling_key(const Keys& keys) const;

  /// Takes the ruling key, and refuses the others unless they are overridden. `whose` opens a phrase that
  /// ends "is given by" the key.
  std::string_view take_one_of(const Keys& keys, std::string_view whose);

  /// Refuses any unread key among `keys`, as not applying to `what`, which the key `decider` chose. A key
  /// from a lower layer than the decider belonged to an overridden choice, so it is dropped instead.
  void refuse_unread(const Keys& keys, std::string_view decider, std::string_view what) const;

  /// Fails at the key's value if it is given, else at the section.
  [[noreturn]] void fail(std::string_view key, std::string_view cause) const { at(key).fail(cause); }

  /// Runs `work`, and blames a ParameterError on the key that it names.
  template <class Work>
  auto blaming_keys(Work work) const {
    try {
      return work();
    } catch (const ParameterError& error) {
      fail(error.parameter(), error.what());
    }
  }

  const Json& resolved() const { return resolved_; }

 private:
  Value value_;
  Units* units_;
  const PluginRegistry* plugins_ = nullptr;
  std::set<std::string, std::less<>> read_;
  Json resolved_ = Json::object();
};

}  // namespace flitwave
