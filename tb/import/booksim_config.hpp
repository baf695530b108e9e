// A BookSim 2 configuration file: `name = value;` statements over BookSim's defaults.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "flitwave/models/core/types.hpp"
#include "flitwave/tb/scenario/yaml/node.hpp"

namespace flitwave {

/// The settings that BookSim 2 accepts, with their defaults. One that never affects an import has none.
const std::map<std::string, std::string>& booksim_defaults();

/// A value such as `on_off({0.1,0.3})`.
struct BookSimCall {
  std::string name;  // canonical
  std::vector<std::string> arguments;
};

/// Whatever does not fit throws InputError, with the place of the setting or a note that it is the default.
class BookSimConfig {
 public:
  /// Refuses bad syntax and unknown names. As in BookSim, the last of a repeated name counts. Notes are added
  /// to `notes`, which must outlive this.
  BookSimConfig(std::string_view text, const std::string& file_name, std::vector<std::string>& notes);

  /// The same settings, as they apply to one traffic class.
  BookSimConfig of_class(std::size_t index) const;

  /// A value in braces holds one item for each traffic class, and its last holds for any further ones.
  std::string word(std::string_view name) const;
  std::string keyword(std::string_view name) const;  // the word in canonical spelling
  std::int64_t integer(std::string_view name, std::int64_t least, std::int64_t most) const;
  double number(std::string_view name) const;
  bool flag(std::string_view name) const;
  BookSimCall call(std::string_view name) const;

  std::int64_t vcs() const { return integer("num_vcs", 1, kMaxVcs); }
  std::int64_t classes() const { return integer("classes", 1, kMaxVcs); }

  const std::string& file_name() const { return file_name_; }

  /// Every item of a value in braces.
  std::vector<std::string> items(std::string_view name) const;

  /// Refuses each of these settings that differs from its default.
  void require_defaults(const std::vector<std::string_view>& names) const;

  [[noreturn]] void refuse(std::string_view name, std::string_view cause) const;

  /// Tells the user where a setting may not do what it seems to, or where the two simulators differ.
  void note(std::string_view name, std::string_view remark) const;

 private:
  struct Setting {
    std::string value;
    Place place;
  };

  void add(std::string_view statement, const Place& place);

  std::string file_name_;
  std::vector<std::string>& notes_;
  std::map<std::string, Setting, std::less<>> given_;
  std::size_t class_ = 0;
};

/// The items of "{a,{b,c}}"; a value without braces is its own only item.
std::vector<std::string> booksim_items(std::string_view value);

}  // namespace flitwave
