#include "flitwave/tb/scenario/yaml/parser.hpp"

#include <algorithm>
#include <map>
#include <sstream>
#include <unordered_map>

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kMaxExpandedBytes = 4 * kMaxScenarioBytes;

const std::string kTooDeep = fmt::format("nesting is deeper than the limit of {}", kMaxNesting);

class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  NodePtr root() const { return root_ ? root_ : std::make_shared<Node>(Node{.place = {source_}}); }
  Place place(const YAML::Mark& mark) const {
    return {source_, std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1};
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const bool is_value = !open_.empty() && open_.back().key;  // an empty value is marked at the next token
    add_leaf({.place = is_value ? open_.back().key->place : place(mark)}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    refuse_tag(mark, tag);
    if (tag == "!" && (value.ends_with(' ') || value.ends_with('\n'))) {
      place(mark).fail(fmt::format(
          "the text {} runs on past its line or ends in a space; is a quote left open?", excerpt(value)));
    }
    add_leaf({.kind = Node::Kind::scalar, .place = place(mark), .text = value}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) place(mark).fail("this alias is inside the node that it names");
    count(place(mark), found->second.size, found->second.bytes, found->second.depth);
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::list, mark, tag, anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::map, mark, tag, anchor);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  /// Size, bytes of text and depth are those after expanding aliases.
  struct Subtree {
    NodePtr node;
    std::size_t size = 1;
    std::size_t bytes = 0;
    std::size_t depth = 0;
  };

  struct OpenNode {
    Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::size_t nodes_before = 0;
    std::size_t bytes_before = 0;
    std::size_t depth = 1;
    NodePtr key;
    NodePtr merged;
    std::unordered_map<std::string, int> key_lines;
  };

  void refuse_tag(const YAML::Mark& mark, const std::string& tag) const {
    if (tag.size() > 1) place(mark).fail(fmt::format("tags such as {} are not supported", excerpt(tag)));
  }

  void count(const Place& where, std::size_t nodes, std::size_t bytes, std::size_t depth) {
    if (open_.size() + depth > kMaxNesting) where.fail(kTooDeep);
    nodes_ += nodes;
    if (nodes_ > kMaxNodes) {
      where.fail(fmt::format("with its aliases expanded, this is more than the limit of {} nodes",
                             grouped(kMaxNodes)));
    }
    bytes_ += bytes;
    if (bytes_ > kMaxExpandedBytes) {
      where.fail(fmt::format("with its aliases expanded, this is more than the limit of {} MB of text",
                             kMaxExpandedBytes >> 20U));
    }
  }

  void add_leaf(Node node, YAML::anchor_t anchor) {
    const std::size_t bytes = node.text.size();
    count(node.place, 1, bytes, 0);
    add({.node = std::make_shared<Node>(std::move(node)), .bytes = bytes}, anchor);
  }

  void open(Node::Kind kind, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor) {
    refuse_tag(mark, tag);
    count(place(mark), 1, 0, 1);
    open_.push_back(
        {.node = {kind, place(mark)}, .anchor = anchor, .nodes_before = nodes_ - 1, .bytes_before = bytes_});
  }

  void close() {
    OpenNode closed = std::move(open_.back());
    open_.pop_back();
    if (closed.merged) apply_merge(closed, *closed.merged);
    add({std::make_shared<Node>(std::move(closed.node)), nodes_ - closed.nodes_before,
         bytes_ - closed.bytes_before, closed.depth},
        closed.anchor);
  }

  static void apply_merge(OpenNode& map, const Node& merged) {
    if (!merged.is_map() && merged.kind != Node::Kind::list)
      merged.place.fail("'<<' merges a map or a list of maps");
    for (const NodePtr& item : merged.items) apply_merge(map, *item);
    for (const Entry& entry : merged.entries) {
      if (map.key_lines.emplace(entry.key, 0).second) map.node.entries.push_back(entry);
    }
  }

  void add(const Subtree& subtree, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = subtree;
    if (open_.empty()) return set_root(subtree.node);
    OpenNode& parent = open_.back();
    parent.depth = std::max(parent.depth, subtree.depth + 1);
    if (!parent.node.is_map()) {
      parent.node.items.push_back(subtree.node);
    } else if (!parent.key) {
      set_key(parent, subtree.node);
    } else if (const NodePtr key = std::exchange(parent.key, nullptr); key->text == "<<") {
      parent.merged = subtree.node;
    } else {
      parent.node.entries.push_back({canonical_name(key->text), key, subtree.node});
    }
  }

  static void set_key(OpenNode& map, const NodePtr& key) {
    if (key->kind != Node::Kind::scalar) key->place.fail("expected a name as the key");
    const auto [earlier, is_new] = map.key_lines.emplace(canonical_name(key->text), key->place.line);
    if (!is_new) {
      key->place.fail(
          fmt::format("repeated key {}; it is also on line {}", excerpt(key->text), earlier->second));
    }
    map.key = key;
  }

  void set_root(const NodePtr& node) {
    if (node->kind == Node::Kind::null) return;
    if (root_) node->place.fail("a second document starts here; a file holds one scenario");
    root_ = node;
  }

  std::shared_ptr<const Source> source_;
  std::vector<OpenNode> open_;
  std::map<YAML::anchor_t, Subtree> anchors_;
  std::size_t nodes_ = 0;
  std::size_t bytes_ = 0;
  NodePtr root_;
};

/// Turns each lone CR into LF. YAML says that it ends a line, but yaml-cpp 0.7 lets a comment run on past it.
std::string with_line_feeds(std::string text) {
  if (text.find('\0') != std::string::npos) return text;  // UTF-16, which only yaml-cpp decodes
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

/// Refuses text that plainly has too many nodes, before it is parsed. yaml-cpp buffers all of a bracketed
/// list or map, such as a whole JSON file, in case it proves to be a key. TreeBuilder's exact count would
/// therefore come only after seconds and gigabytes.
void refuse_too_many_nodes(std::string_view text, const std::shared_ptr<const Source>& source) {
  const auto is_among = [](char letter, std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
  };
  constexpr std::string_view kBlank{" \t\r\n\0", 5};  // every second byte of UTF-16 is zero
  std::size_t nodes = 0;
  bool in_scalar = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '#' && (at == 0 || is_among(text[at - 1], kBlank))) {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (is_among(letter, "[]{},:\n")) {
      nodes += is_among(letter, "[{") ? 1 : 0;
      in_scalar = false;
    } else if (!in_scalar && !is_among(letter, kBlank) && letter != '-') {
      nodes += letter == '&' ? 0 : 1;  // an anchor only labels a node
      in_scalar = true;
      if (is_among(letter, "\"'")) at = std::min(text.find(letter, at + 1), text.size());
    }
    if (nodes <= kMaxNodes) continue;
    const std::string_view before = text.substr(0, at);
    const Place place{source, 1 + static_cast<int>(std::ranges::count(before, '\n')),
                      static_cast<int>(at - before.rfind('\n'))};
    place.fail(fmt::format("this is more than the limit of {} nodes", grouped(kMaxNodes)));
  }
}

/// Names a likely cause of a syntax error that is easy to overlook, on its line or the one before.
const char* unseen_cause(const std::string& text, int line) {
  std::istringstream lines(text);
  std::string each;
  for (int number = 0; number <= line && std::getline(lines, each); ++number) {
    if (number + 1 < line) continue;
    if (each.find('\t') < each.find_first_not_of(" \t")) return "; indent with spaces, not tabs";
    if (each.find("\u00a0") != std::string::npos) return "; replace the non-breaking space with a plain one";
    if (trim(each).starts_with("//")) return "; a comment starts with #, not //";
    if (each.starts_with("```")) return "; remove the Markdown fence";
    if (const std::size_t mark = each.find(" #");
        each.find('{') < mark && mark < each.find('}') && trim(each).ends_with('}'))
      return "; ' #' starts a comment, so put text that has it in quotes";
  }
  return "";
}

}  // namespace

NodePtr parse_yaml(const std::string& text, const std::shared_ptr<const Source>& source) {
  TreeBuilder builder(source);
  std::istringstream stream(with_line_feeds(text));
  refuse_too_many_nodes(stream.view(), source);
  try {
    YAML::Parser parser(stream);
    // On some stray tokens yaml-cpp yields empty documents for ever, so stop counting at three.
    for (int documents = 1; parser.HandleNextDocument(builder); ++documents) {
      if (documents == 3)
        builder.root()->place.fail("not valid YAML: there is stray text after the document");
    }
  } catch (const YAML::DeepRecursion& error) {
    builder.place(error.mark).fail(kTooDeep);
  } catch (const YAML::Exception& error) {
    builder.place(error.mark)
        .fail(fmt::format("not valid YAML: {}{}", error.msg, unseen_cause(stream.str(), error.mark.line)));
  }
  return builder.root();
}

}  // namespace flitwave
