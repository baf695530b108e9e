#include "flitwave/tb/scenario/sections/section.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/plugin/registry.hpp"

namespace flitwave {
namespace {

std::string advice_on(const std::string& unknown, const Keys& keys) {
  if (const std::string home = home_of(unknown); !home.empty())
    return fmt::format(" here; did you mean {}? The choices here are {}", home, fmt::join(keys, ", "));
  const char* const slip = unknown.find(':') != std::string::npos ? " (a colon needs a space after it)"
                           : unknown.find('.') != std::string::npos
                               ? " (in a file, nest keys rather than joining them with dots)"
                               : "";
  return fmt::format("{}; {}", slip, suggest(unknown, keys));
}

}  // namespace

Section::Section(Value value, const Keys& keys, Units* units) : value_(std::move(value)), units_(units) {
  if (!value_.node().is_map() && value_.node().kind != Node::Kind::null) {
    value_.expected(fmt::format("a map such as {{{}: ...}}", keys.front()));
  }
  for (const Entry& entry : value_.node().entries) {
    if (std::ranges::find(keys, entry.key) != keys.end()) continue;
    Value(entry.typed_key, value_.key())
        .fail(fmt::format("unknown key {}{}", excerpt(entry.typed_key->text), advice_on(entry.key, keys)));
  }
}

Section Section::nested(Value value, const Keys& keys) const {
  Section section(std::move(value), keys, units_);
  section.use_plugins(plugins_);
  return section;
}

const PluginRegistry& Section::plugins() const {
  static const PluginRegistry kNone;
  return plugins_ == nullptr ? kNone : *plugins_;
}

Keys Section::all_keys_of(std::string_view section) const {
  Keys keys = keys_of(section);
  std::ranges::copy(plugins().keys_of(section), std::back_inserter(keys));
  return keys;
}

Value Section::at(std::string_view key) const {
  if (std::optional<Value> given = peek(key)) return *given;
  return value_.child(
      {std::string(key), nullptr, std::make_shared<Node>(Node{.place = value_.node().place})});
}

std::optional<Value> Section::peek(std::string_view key) const {
  const Entry* const entry = value_.node().find(key);
  if (entry == nullptr) return std::nullopt;
  return value_.child(*entry);
}

std::optional<Value> Section::take(std::string_view key) {
  read_.emplace(key);
  return peek(key);
}

Value Section::require(std::string_view key, std::string_view example) {
  const std::optional<Value> value = take(key);
  if (!value) fail(key, fmt::format("this key is required; for example, {}: {}", key, example));
  return *value;
}

std::optional<Value> Section::take_unless(std::string_view key, std::string_view word) {
  const std::optional<Value> value = take(key);
  return value && value->is_word(word) ? std::nullopt : value;
}

Cycle Section::cycles(std::string_view key, Cycle fallback, Cycle least, Cycle most) {
  const std::optional<Value> value = take(key);
  return record(key, value ? units_->cycles(*value, least, most) : fallback);
}

FlitCount Section::flits(std::string_view key, FlitCount fallback, FlitCount least) {
  const std::optional<Value> value = take(key);
  return record(key, value ? units_->flits(*value, least) : fallback);
}

double Section::rate(std::string_view key, double fallback, double least) {
  const std::optional<Value> value = take(key);
  return record(key, value ? units_->rate(*value, least) : fallback);
}

double Section::number(std::string_view key, double fallback, double least, double most) {
  const std::optional<Value> value = take(key);
  return record(key, value ? value->number(least, most) : fallback);
}

bool Section::flag(std::string_view key, bool fallback) {
  const std::optional<Value> value = take(key);
  return record(key, value ? value->flag() : fallback);
}

std::string_view Section::ruling_key(const Keys& keys) const {
  const auto layer = [&](std::string_view key) {
    const std::optional<Value> value = peek(key);
    return value ? value->layer() : std::numeric_limits<int>::min() + (key == keys.back() ? 1 : 0);
  };
  return std::ranges::max(keys, {}, layer);
}

std::string_view Section::take_one_of(const Keys& keys, std::string_view whose) {
  const std::string_view key = ruling_key(keys);
  take(key);
  refuse_unread(keys, key, fmt::format("{} is given by {}", whose, key));
  for (const std::string_view overridden : keys) take(overridden);
  return key;
}

void Section::refuse_unread(const Keys& keys, std::string_view decider, std::string_view what) const {
  const std::optional<Value> deciding = peek(decider);
  const int deciding_layer = deciding ? deciding->layer() : std::numeric_limits<int>::min();
  for (const Entry& entry : value_.node().entries) {
    if (read_.contains(entry.key) || std::ranges::find(keys, entry.key) == keys.end()) continue;
    const Value key(entry.typed_key, value_.child(entry).key());
    if (key.layer() >= deciding_layer) key.fail(fmt::format("this key does not apply to {}", what));
  }
}

}  // namespace flitwave
