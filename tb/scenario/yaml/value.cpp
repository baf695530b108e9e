#include "flitwave/tb/scenario/yaml/value.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"

namespace flitwave {

bool Value::is_word(std::string_view word) const { return canonical_name(node_->text) == word; }

std::int64_t Value::integer(std::int64_t least, std::int64_t most, std::string_view what) const {
  const std::optional<std::int64_t> integer = parse_integer(node_->text);
  if (!integer || *integer < least || *integer > most)
    expected(what.empty() ? fmt::format("a whole number from {} to {}", least, most) : std::string(what));
  return *integer;
}

std::vector<std::uint32_t> Value::integers(std::string_view what, std::uint32_t least,
                                           std::uint32_t most) const {
  std::vector<std::uint32_t> numbers;
  for (const Value& item : list(what))
    numbers.push_back(static_cast<std::uint32_t>(item.integer(least, most)));
  return numbers;
}

double Value::number(double least, double most) const {
  const std::optional<double> number = parse_number(node_->text);
  if (!number || *number < least || *number > most)
    expected(fmt::format("a number from {} to {}", least, most));
  return *number + 0.0;  // no negative zero
}

bool Value::flag() const {
  if (is_word("true") || is_word("yes") || is_word("on")) return true;
  if (is_word("false") || is_word("no") || is_word("off")) return false;
  expected("true or false");
}

const std::string& Value::text() const {
  if (node_->text.empty()) expected("some text");
  return node_->text;
}

std::optional<double> Value::percentage() const {
  const std::string_view typed = node_->text;
  if (!typed.ends_with('%')) return std::nullopt;
  return parse_number(trim(typed.substr(0, typed.size() - 1))).value_or(-1);
}

std::filesystem::path Value::input_path() const {
  std::filesystem::path file = path();
  std::error_code unreadable;
  if (std::filesystem::exists(file, unreadable)) return file;
  for (const auto& neighbour : std::filesystem::directory_iterator("." / file.parent_path(), unreadable)) {
    const std::string name = neighbour.path().filename().string();
    if (!name.starts_with(file.filename().string() + " #")) continue;
    fail(fmt::format("there is no file {}; for {}, put the path in quotes, as ' #' starts a comment",
                     excerpt(text()), excerpt(name)));
  }
  return file;
}

std::vector<Value> Value::list(std::string_view what) const {
  if (!is_list()) expected(what);
  std::vector<Value> items;
  items.reserve(node_->items.size());
  for (const NodePtr& item : node_->items) items.emplace_back(item, fmt::format("{}.{}", key_, items.size()));
  return items;
}

Value Value::child(const Entry& entry) const {
  return {entry.value, key_.empty() ? entry.key : fmt::format("{}.{}", key_, entry.key)};
}

std::size_t Value::index_among(std::span<const std::string_view> names) const {
  const auto match = std::ranges::find(names, canonical_name(node_->text));
  if (match == names.end())
    fail(fmt::format("expected a known name, found {}; {}", found(), suggest(node_->text, names)));
  return static_cast<std::size_t>(match - names.begin());
}

void Value::fail(std::string_view cause) const {
  node_->place.fail(key_.empty() ? std::string(cause) : fmt::format("{}: {}", key_, cause));
}

void Value::expected(std::string_view what) const {
  fail(fmt::format("expected {}, found {}", what, found()));
}

std::string Value::found() const {
  switch (node_->kind) {
    case Node::Kind::scalar:
      return excerpt(node_->text);
    case Node::Kind::list:
      return fmt::format("a list of {}", node_->items.size());
    case Node::Kind::map:
      return "a map";
    default:
      return "nothing";
  }
}

}  // namespace flitwave
