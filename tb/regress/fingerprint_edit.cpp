// Records a fingerprint in a scenario's text, and leaves every other byte as its author wrote it.
#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/regress/job.hpp"
#include "flitwave/tb/scenario/yaml/parser.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kUsualIndent = 2;

/// Finds where the nodes of parsed YAML start and end in its text. Past the end, the text reads as NUL.
class YamlLayout {
 public:
  explicit YamlLayout(std::string_view text) : text_(text) {}

  char operator[](std::size_t at) const { return at < text_.size() ? text_[at] : '\0'; }
  bool is_one_of(std::size_t at, std::string_view set) const { return set.find((*this)[at]) != set.npos; }

  /// Where a node's own text starts, after any anchor.
  std::size_t start(const Node& node) const {
    std::size_t at = 0;
    for (int line = 1; line < node.place.line; ++line) at = next_line(at);
    at += node.place.column - 1;
    return (*this)[at] == '&' ? next_token(first_of(" \t\r\n", at)) : at;
  }

  std::size_t column(std::size_t at) const { return at - (text_.substr(0, at).rfind('\n') + 1); }
  std::size_t line_end(std::size_t at) const { return first_of("\r\n", at); }
  std::size_t first_of(std::string_view set, std::size_t at) const {
    return std::min(text_.find_first_of(set, at), text_.size());
  }

  /// Skips space and comments.
  std::size_t next_token(std::size_t at) const {
    while (is_one_of(at, " \t\r\n#")) at = (*this)[at] == '#' ? line_end(at) : at + 1;
    return at;
  }

  /// The end of the last line of the block map whose first key is at `start`.
  std::size_t block_end(std::size_t start) const {
    const std::size_t indent = column(start);
    std::size_t end = line_end(start);
    for (std::size_t line = next_line(start); line < text_.size(); line = next_line(line)) {
      const std::size_t first = text_.find_first_not_of(" \t", line);
      if (first == text_.npos || is_one_of(first, "\r\n")) continue;
      if (text_.substr(line, 3) == "---" || text_.substr(line, 3) == "...") break;
      if (first - line >= indent || is_one_of(first, "]}")) {
        end = line_end(first);
      } else if ((*this)[first] != '#') {
        break;
      }
    }
    return end;
  }

  /// The end of the last token inside the braces that open at `start`.
  std::size_t flow_end(std::size_t start) const {
    std::size_t end = start + 1;
    int depth = 1;
    for (std::size_t at = next_token(end); at < text_.size();) {
      depth += static_cast<int>(is_one_of(at, "[{")) - static_cast<int>(is_one_of(at, "]}"));
      if (depth == 0) break;
      end = is_one_of(at, "'\"") && is_one_of(end - 1, "[{,:'") ? quote_end(at) : at + 1;
      at = (*this)[end] == '#' && !is_one_of(end - 1, "[{,]}") ? end : next_token(end);
    }
    return end;
  }

 private:
  std::size_t next_line(std::size_t at) const { return first_of("\n", at) + 1; }

  std::size_t quote_end(std::size_t open) const {
    const char quote = text_[open];
    std::size_t at = open + 1;
    while (at < text_.size() && text_[at] != quote) at += quote == '"' && text_[at] == '\\' ? 2 : 1;
    return at + 1;
  }

  std::string_view text_;
};

/// Writes in the style that it finds: block or flow, indentation, line ends, and JSON's quoted keys.
class Editor {
 public:
  Editor(const std::string& text, const Node& root, const std::string& fingerprint)
      : text_(text), layout_(text), root_(root), fingerprint_(fingerprint) {}

  std::string edited() const {
    const Entry* const expect = root_.find("expect");
    if (expect == nullptr) {
      return append(root_, key("expect") + (is_flow(root_) ? " {" + entry() + "}" : nested_entry()));
    }
    if (!expect->value->is_map()) return fill_empty(*expect);
    const Entry* const old = expect->value->find("fingerprint");
    return old == nullptr ? append(*expect->value, entry()) : overwrite(*old->value);
  }

 private:
  bool is_flow(const Node& map) const { return layout_[layout_.start(map)] == '{'; }
  std::size_t indent(const Node& map) const { return layout_.column(layout_.start(map)); }
  std::string quoted_fingerprint() const { return '"' + fingerprint_ + '"'; }
  std::string entry() const { return key("fingerprint") + ' ' + quoted_fingerprint(); }

  std::string key(const std::string& name) const {
    const bool json = !root_.entries.empty() && layout_[layout_.start(*root_.entries[0].typed_key)] == '"';
    return json ? '"' + name + "\":" : name + ':';
  }

  std::string new_line(std::size_t spaces) const {
    return (layout_[layout_.line_end(0)] == '\r' ? "\r\n" : "\n") + std::string(spaces, ' ');
  }

  /// On a line of its own, indented as the file's other sections are.
  std::string nested_entry() const {
    const auto section = std::ranges::find_if(
        root_.entries, [&](const Entry& each) { return each.value->is_map() && !is_flow(*each.value); });
    return new_line(section == root_.entries.end() ? indent(root_) + kUsualIndent : indent(*section->value)) +
           entry();
  }

  std::string splice(std::size_t at, std::size_t removed, const std::string& added) const {
    return std::string(text_).replace(std::min(at, text_.size()), removed, added);
  }

  std::string append(const Node& map, const std::string& added) const {
    const std::size_t start = layout_.start(map);
    if (!is_flow(map)) return splice(layout_.block_end(start), 0, new_line(indent(map)) + added);
    const std::size_t end = layout_.flow_end(start);
    if (end == start + 1) return splice(end, 0, added);
    const bool trailing_comma = layout_[end - 1] == ',';
    const std::string comma = trailing_comma ? "" : ",";
    const std::size_t first_key = layout_.next_token(start + 1);
    const std::size_t line_end = layout_.line_end(end);
    const bool a_key_a_line = first_key > layout_.line_end(start) && layout_.next_token(end) > line_end;
    if (!a_key_a_line) return splice(end, 0, comma + ' ' + added);
    return splice(line_end, 0, new_line(layout_.column(first_key)) + added + (trailing_comma ? "," : ""))
        .insert(end, comma);
  }

  /// `expect:` followed by nothing, `~` or `null`.
  std::string fill_empty(const Entry& expect) const {
    const std::size_t after_colon = layout_.first_of(":", layout_.start(*expect.typed_key)) + 1;
    const std::size_t value = layout_.next_token(after_colon);
    if (layout_.is_one_of(value, "~nN"))  // no key of a scenario starts with these
      return splice(value, layout_.first_of(" \t\r\n,}", value) - value, '{' + entry() + '}');
    if (is_flow(root_)) return splice(after_colon, 0, " {" + entry() + '}');
    return splice(layout_.line_end(after_colon), 0, nested_entry());
  }

  std::string overwrite(const Node& old) const {
    if (old.text == fingerprint_) return text_;
    const std::size_t at = layout_.start(old);
    if (layout_.is_one_of(at, "'\"")) return splice(at + 1, old.text.size(), fingerprint_);
    return splice(at, old.text.size(), quoted_fingerprint());
  }

  const std::string& text_;
  YamlLayout layout_;
  const Node& root_;
  const std::string& fingerprint_;
};

bool same_tree(const NodePtr& a, const NodePtr& b) {
  const auto same_entry = [](const Entry& x, const Entry& y) {
    return x.key == y.key && same_tree(x.value, y.value);
  };
  return a->kind == b->kind && a->text == b->text && std::ranges::equal(a->items, b->items, same_tree) &&
         std::ranges::equal(a->entries, b->entries, same_entry);
}

/// The map with `key` moved to its end, and holding `value`.
NodePtr with_last(const NodePtr& map, const std::string& key, const NodePtr& value) {
  Node changed{.kind = Node::Kind::map, .entries = map ? map->entries : std::vector<Entry>()};
  std::erase_if(changed.entries, [&](const Entry& entry) { return entry.key == key; });
  changed.entries.push_back({key, nullptr, value});
  return std::make_shared<Node>(std::move(changed));
}

NodePtr child(const NodePtr& map, std::string_view key) {
  const Entry* const entry = map ? map->find(key) : nullptr;
  return entry == nullptr ? nullptr : entry->value;
}

bool only_sets_fingerprint(const NodePtr& before, const std::string& edited,
                           const std::string& fingerprint) try {
  const NodePtr after = parse_yaml(edited, before->place.source);
  const NodePtr recorded = child(child(after, "expect"), "fingerprint");
  if (!recorded || recorded->text != fingerprint) return false;
  const auto with_it = [&](const NodePtr& root) {
    return with_last(root, "expect", with_last(child(root, "expect"), "fingerprint", recorded));
  };
  return same_tree(with_it(before), with_it(after));
} catch (const InputError&) {
  return false;
}

}  // namespace

std::string with_fingerprint(const std::string& text, const std::string& name,
                             const std::string& fingerprint) {
  const std::string mark(text.starts_with(kByteOrderMark) ? kByteOrderMark : "");
  const std::string body = text.substr(mark.size());
  const NodePtr root = parse_yaml(body, std::make_shared<Source>(Source{name}));
  const std::string edited = Editor(body, *root, fingerprint).edited();
  if (only_sets_fingerprint(root, edited, fingerprint)) return mark + edited;
  throw InputError(fmt::format("cannot update {}: {}; put fingerprint: \"{}\" under expect yourself", name,
                               is_utf8(text) ? "the edit would change something else" : "it is not UTF-8",
                               fingerprint));
}

}  // namespace flitwave
