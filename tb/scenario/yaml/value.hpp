// One value of a scenario, read as a type. Whatever does not fit throws InputError with the place, the key,
// and what was expected.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/tb/scenario/yaml/node.hpp"

namespace flitwave {

class Value {
 public:
  Value(NodePtr node, std::string key) : node_(std::move(node)), key_(std::move(key)) {}

  const Node& node() const { return *node_; }

  /// The value's dotted key, from the top of the scenario.
  const std::string& key() const { return key_; }
  int layer() const { return node_->place.source->layer; }

  bool is_list() const { return node_->kind == Node::Kind::list; }
  bool is_word(std::string_view word) const;

  /// If given, `what` says what was expected, in place of the range.
  std::int64_t integer(std::int64_t least, std::int64_t most, std::string_view what = {}) const;
  std::vector<std::uint32_t> integers(std::string_view what, std::uint32_t least, std::uint32_t most) const;
  double number(double least, double most) const;
  bool flag() const;
  const std::string& text() const;

  /// Empty unless the value ends in %. Then it is the number before the sign, or -1 if that is no number.
  std::optional<double> percentage() const;

  /// The value as a path, relative to the file in which it is written.
  std::filesystem::path path() const { return node_->place.source->directory / text(); }

  /// The same, for a file that is about to be read. Fails if a YAML comment has cut its name short.
  std::filesystem::path input_path() const;

  std::vector<Value> list(std::string_view what) const;
  Value child(const Entry& entry) const;

  /// The row of a table of Named values that this value names.
  template <class Table>
  const auto& choice(const Table& table) const {
    std::vector<std::string_view> names(table.size());
    for (std::size_t row = 0; row < table.size(); ++row) names[row] = table[row].name;
    return table[index_among(names)];
  }

  [[noreturn]] void fail(std::string_view cause) const;

  /// Fails with "expected <what>, found <this value>".
  [[noreturn]] void expected(std::string_view what) const;

  /// Runs `work`, and reports an Error that it throws as a fault in this value.
  template <class Error = ParameterError, class Work>
  auto blaming(Work work) const {
    try {
      return work();
    } catch (const Error& error) {
      fail(error.what());
    }
  }

 private:
  std::size_t index_among(std::span<const std::string_view> names) const;
  std::string found() const;

  NodePtr node_;
  std::string key_;
};

}  // namespace flitwave
