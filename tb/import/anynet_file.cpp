#include "flitwave/tb/import/anynet_file.hpp"

#include <fmt/format.h>

#include "flitwave/tb/io/csv_rows.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/edge_file.hpp"
#include "flitwave/tb/scenario/sections/table_reader.hpp"

namespace flitwave {
namespace {

class AnyNetFile {
 public:
  explicit AnyNetFile(const std::filesystem::path& path) : bytes_(path), rows_(bytes_) {}

  AnyNet read() && {
    while (rows_.next()) read_line(words_between(rows_.text(), " \t"));
    if (nodes_.empty())
      throw InputError(fmt::format("{}: expected a line such as 'router 0 node 0'", bytes_.name()));
    require_no_gap(links_, "router");
    require_no_gap(nodes_, "node");
    AnyNet net;
    for (auto& [router, links] : links_) net.links.push_back(std::move(links));
    for (const auto& [node, router] : nodes_) net.router_of.push_back(router);
    return net;
  }

 private:
  struct Part {
    bool is_router;
    std::uint32_t id;
  };

  /// A line names one part, and then those that it is joined to, each perhaps with a delay.
  void read_line(std::span<const std::string> words) {
    if (words.empty()) return;
    const Part head = take_part(words);
    while (!words.empty()) {
      const Part other = take_part(words);
      const bool has_delay = !words.empty() && parse_number(words.front());
      const Delay delay = has_delay ? take_number(words, "a delay", 1, kMaxLinkDelay) : 1;
      if (head.is_router && other.is_router) {
        join(head.id, other.id, delay);
      } else if (head.is_router == other.is_router) {
        rows_.fail("a node can be joined only to a router");
      } else if (has_delay) {
        rows_.fail(
            "BookSim mistakes a node's delay for that of another link; leave it out, and give the imported "
            "scenario a topology.terminal_delay");
      } else {
        attach(head.is_router ? other.id : head.id, head.is_router ? head.id : other.id);
      }
    }
  }

  Part take_part(std::span<const std::string>& words) {
    const std::string kind = canonical_name(words.front());
    if (kind != "router" && kind != "node") {
      const bool is_comment = kind.starts_with('#') || kind.starts_with("//");
      rows_.fail(fmt::format("expected 'router' or 'node', found {}{}", excerpt(words.front()),
                             is_comment ? "; BookSim allows no comments in this file" : ""));
    }
    words = words.subspan(1);
    if (kind == "node") return {false, take_number(words, "a node", 0, kMaxTableRouters * kMaxPorts - 1)};
    const RouterId router = take_number(words, "a router", 0, kMaxTableRouters - 1);
    links_.try_emplace(router);
    return {true, router};
  }

  std::uint32_t take_number(std::span<const std::string>& words, std::string_view what, std::int64_t least,
                            std::int64_t most) const {
    // BookSim stops at the first character that is no digit, so it would read 1e3 as 1.
    const bool is_plain =
        !words.empty() && words.front().find_first_not_of("0123456789") == std::string::npos;
    const std::int64_t value = is_plain ? parse_integer(words.front()).value_or(-1) : -1;
    if (value < least || value > most) {
      rows_.fail(fmt::format("expected {} from {} to the limit of {}, found {}", what, least, most,
                             words.empty() ? "the end of the line" : excerpt(words.front())));
    }
    words = words.subspan(1);
    return static_cast<std::uint32_t>(value);
  }

  /// The last mention of a direction gives its delay. The way back takes a cycle unless it is listed too.
  void join(RouterId from, RouterId to, Delay delay) {
    if (from == to) return;  // no route takes such a link
    links_[from][to] = delay;
    links_[to].try_emplace(from, 1);
  }

  void attach(TerminalId node, RouterId router) {
    if (const RouterId first = nodes_.try_emplace(node, router).first->second; first != router)
      rows_.fail(fmt::format("node {} is already joined to router {}", node, first));
  }

  void require_no_gap(const auto& by_id, std::string_view kind) const {
    for (std::uint32_t id = 0; id < by_id.size(); ++id) {
      if (by_id.contains(id)) continue;
      throw InputError(
          fmt::format("{0}: there is no {1} {2}; BookSim needs {1}s numbered from 0, without gaps",
                      bytes_.name(), kind, id));
    }
  }

  ByteReader bytes_;
  CsvRows rows_;
  std::map<RouterId, std::map<RouterId, Delay>> links_;
  std::map<TerminalId, RouterId> nodes_;
};

}  // namespace

AnyNet read_anynet_file(const std::filesystem::path& path) { return AnyNetFile(path).read(); }

}  // namespace flitwave
