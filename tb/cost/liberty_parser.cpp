// Liberty has three statements: `name : value ;`, `name (values) ;` and `kind (name) { statements }`.
#include "flitwave/tb/cost/liberty_parser.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

class LibertyParser {
 public:
  LibertyParser(std::string_view text, const std::string& name) : text_(text), name_(name) {}

  LibertyGroup library() {
    LibertyGroup top;
    skip_space();
    if (!text_.substr(at_).starts_with("library")) fail("a Liberty file, which starts with 'library'");
    statement(top, 0);
    if (top.groups.empty()) fail("'{'");
    skip_space();
    if (at_ < text_.size()) fail("one library, with all the cells in it");
    return std::move(top.groups.front());
  }

 private:
  static constexpr unsigned kDeepestGroup = 32;

  void statement(LibertyGroup& parent, unsigned depth) {
    std::string key = word();
    if (take(':')) {
      parent.attributes[key] = word();
      at_ = std::min(text_.find_first_of(";\n}", at_), text_.size());  // the rest of any arithmetic
    } else if (take('(')) {
      std::string values;
      while (!take(')')) values += take(',') ? "," : word();
      if (take('{')) {
        if (depth == kDeepestGroup) fail("fewer groups within each other");
        LibertyGroup& group = parent.groups.emplace_back(LibertyGroup{std::move(key), std::move(values)});
        while (!take('}')) statement(group, depth + 1);
      } else {
        parent.attributes[key] = std::move(values);
      }
    } else {
      fail("':' or '('");
    }
    take(';');
  }

  /// Quoted or bare. A colon is part of a bare word only within a bus's range.
  std::string word() {
    const bool quoted = take('"');
    std::size_t end = text_.find_first_of(quoted ? "\"" : " \t\r\n\\(){}:;,\"[", at_);
    if (!quoted && end < text_.size() && text_[end] == '[')
      end = std::max(text_.find(']', end), text_.find(']', end) + 1);
    if (end == std::string_view::npos || (end == at_ && !quoted)) fail("a name or a value");
    std::string found(text_.substr(at_, end - at_));
    std::erase(found, '\\');
    at_ = end + (quoted ? 1 : 0);
    return found;
  }

  bool take(char mark) {
    skip_space();
    const bool found = at_ < text_.size() && text_[at_] == mark;
    at_ += found ? 1 : 0;
    return found;
  }

  void skip_space() {
    for (;;) {
      at_ = std::min(text_.find_first_not_of(" \t\r\n\\", at_), text_.size());
      const std::string_view start = text_.substr(at_, 2);
      if (start != "/*" && start != "//") return;
      const std::string_view closing = start == "/*" ? "*/" : "\n";
      at_ = std::min(text_.find(closing, at_ + 2), text_.size() - closing.size()) + closing.size();
    }
  }

  [[noreturn]] void fail(std::string_view expected) const {
    const std::string_view rest = text_.substr(at_, text_.find('\n', at_) - at_);
    throw InputError(fmt::format("{}:{}: expected {}, found {}", name_,
                                 std::ranges::count(text_.substr(0, at_), '\n') + 1, expected,
                                 at_ == text_.size() ? "the end of the file" : excerpt(rest)));
  }

  std::string_view text_;
  const std::string& name_;
  std::size_t at_ = 0;
};

}  // namespace

LibertyGroup parse_liberty(std::string_view text, const std::string& name) {
  return LibertyParser(text, name).library();
}

}  // namespace flitwave
