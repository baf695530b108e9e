#pragma once

#include <string_view>

namespace flitwave {

/// A row of a table of choices. Where several names share a value, the first is the canonical one.
template <class T>
struct Named {
  std::string_view name;
  T value;
};

template <class Table, class T>
constexpr std::string_view name_of(const Table& table, const T& value) {
  for (const auto& row : table) {
    if (row.value == value) return row.name;
  }
  return {};
}

}  // namespace flitwave
