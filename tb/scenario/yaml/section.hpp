// One map of a scenario, read key by key. It refuses keys that it does not know and keys that go unread, and
// records each value that it hands out, default or not, so that results can carry the whole scenario.
#pragma once

#include <initializer_list>
#include <optional>
#include <set>

#include <nlohmann/json.hpp>

#include "flitwave/models/core/named.hpp"
#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/tb/io/json.hpp"
#include "flitwave/tb/scenario/yaml/keys.hpp"
#include "flitwave/tb/scenario/yaml/value.hpp"

namespace flitwave {

class Section {
 public:
  /// An empty value is an empty map.
  Section(Value value, const Keys& keys);

  /// An absent section is an empty one.
  Section section(std::string_view key, const Keys& keys);

  /// `peek` leaves the key unread.
  std::optional<Value> peek(std::string_view key) const;
  std::optional<Value> take(std::string_view key);
  Value require(std::string_view key, std::string_view example);

  template <class Integer>
  Integer integer(std::string_view key, Integer fallback, std::int64_t least, std::int64_t most) {
    const std::optional<Value> value = take(key);
    return record(key, value ? static_cast<Integer>(value->integer(least, most)) : fallback);
  }

  double number(std::string_view key, double fallback, double least, double most);
  bool flag(std::string_view key, bool fallback);

  /// Records the canonical name of the choice.
  template <class Table, class T>
  T choice(std::string_view key, const Table& table, const T& fallback) {
    const std::optional<Value> value = take(key);
    const T chosen = value ? value->choice(table).value : fallback;
    record(key, name_of(table, chosen));
    return chosen;
  }

  template <class T>
  T record(std::string_view key, T value) {
    resolved_[std::string(key)] = value;
    return value;
  }

  /// Of keys that exclude each other, the one from the highest layer, the first of equals; else the last.
  std::string_view ruling_key(const Keys& keys) const;

  /// Refuses any of `keys` that is unread as not applying to `what`, which the key `decider` chose. Those
  /// inherited from a lower layer than the decider belonged to the choice that it overrode, and are dropped.
  void refuse_unread(const Keys& keys, std::string_view decider, std::string_view what) const;

  /// Fails at the key's value if it is given, else at the section.
  [[noreturn]] void fail(std::string_view key, std::string_view cause) const;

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
  Value absent(std::string_view key) const;

  Value value_;
  std::set<std::string, std::less<>> read_;
  Json resolved_ = Json::object();
};

}  // namespace flitwave
