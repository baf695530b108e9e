#include "flitwave/tb/scenario/yaml/node.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"

namespace flitwave {

std::string Place::text() const { return fmt::format("{}:{}:{}", source->name, line, column); }

void Place::fail(std::string_view cause) const { throw InputError(fmt::format("{}: {}", text(), cause)); }

const Entry* Node::find(std::string_view key) const {
  const auto found = std::ranges::find(entries, key, &Entry::key);
  return found == entries.end() ? nullptr : &*found;
}

}  // namespace flitwave
