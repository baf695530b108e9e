// A YAML document as an immutable tree in which every node knows where it was written.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace flitwave {

/// Where some of a scenario was written: a file, or one `--set`.
struct Source {
  std::string name;
  std::filesystem::path directory;  // what its paths are relative to
  int layer = 0;                    // a higher layer overrides a lower one
};

struct Place {
  std::shared_ptr<const Source> source;
  int line = 1;
  int column = 1;

  /// "file:line:column".
  std::string text() const;

  /// Throws InputError.
  [[noreturn]] void fail(std::string_view cause) const;
};

struct Node;
using NodePtr = std::shared_ptr<const Node>;

struct Entry {
  std::string key;  // in canonical spelling
  NodePtr typed_key;
  NodePtr value;
};

struct Node {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  Place place;
  std::string text;
  std::vector<NodePtr> items;
  std::vector<Entry> entries;

  bool is_map() const { return kind == Kind::map; }

  /// Null if this is no map or has no such key.
  const Entry* find(std::string_view key) const;
};

}  // namespace flitwave
