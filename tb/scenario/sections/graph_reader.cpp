// A graph, from a list of edges. A file's edges are recorded inline, so that results do not need the file.
#include <map>

#include <fmt/format.h>

#include "flitwave/models/topology/graph.hpp"
#include "flitwave/models/topology/graph_search.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/edge_file.hpp"
#include "flitwave/tb/scenario/sections/topology_section.hpp"

namespace flitwave {
namespace {

struct Edge {
  Value given;
  RouterId from;
  RouterId to;
  std::optional<Delay> delay;
};

RouterId read_edge_end(const Value& end, std::optional<RouterId> routers) {
  const std::int64_t id =
      end.integer(0, std::numeric_limits<std::int64_t>::max(), "a router, counted from 0");
  if (routers && id >= *routers)
    end.fail(fmt::format("this edge dangles: there is no router {}, only 0 to {}", id, *routers - 1));
  if (id >= kMaxTabulatedRouters)
    end.fail(fmt::format("router {} is past a graph's limit of {} routers", id, kMaxTabulatedRouters));
  return static_cast<RouterId>(id);
}

Edge read_edge(const TopologySection& section, const Value& given, std::optional<RouterId> routers) {
  constexpr std::string_view kExpected = "two routers and perhaps a delay, such as [0, 1] or [0, 1, 40]";
  std::vector<Value> parts;
  if (given.node().is_map()) {
    Section keys(given, {"from", "to", "delay"});
    parts = {keys.require("from", "0"), keys.require("to", "1")};
    if (const std::optional<Value> delay = keys.take("delay")) parts.push_back(*delay);
  } else {
    parts = given.list(kExpected);
  }
  if (parts.size() == 1) given.fail(fmt::format("this edge dangles: expected {}", kExpected));
  if (parts.size() != 2 && parts.size() != 3) given.expected(kExpected);
  Edge edge{given, read_edge_end(parts[0], routers), read_edge_end(parts[1], routers)};
  if (edge.from == edge.to) given.fail(fmt::format("this edge loops from router {} to itself", edge.from));
  if (parts.size() == 3) edge.delay = section.delay_of(parts[2]);
  return edge;
}

/// Refuses repeated edges, except that an undirected graph may list every edge both ways, as exports do; the
/// second of each pair is then dropped. Reverses of only some edges suggest a directed graph, or a mistake.
std::vector<Edge> distinct_edges(const std::vector<Edge>& listed, bool directed) {
  std::map<std::pair<RouterId, RouterId>, const Edge*> by_ends;
  const auto repeats = [](const Edge& edge, const Edge& first, const std::string& more) {
    edge.given.fail(fmt::format("the edge [{}, {}] is repeated: it is first given at {}{}", edge.from,
                                edge.to, first.given.node().place.text(), more));
  };
  for (const Edge& edge : listed) {
    const auto [entry, is_new] = by_ends.try_emplace({edge.from, edge.to}, &edge);
    if (!is_new) repeats(edge, *entry->second, "");
  }
  if (directed) return listed;
  const auto lone = std::ranges::find_if(listed, [&](const Edge& edge) {
    return !by_ends.contains({edge.to, edge.from});
  });
  std::vector<Edge> edges;
  for (const Edge& edge : listed) {
    const auto reverse = by_ends.find({edge.to, edge.from});
    if (reverse == by_ends.end() || reverse->second > &edge) {
      edges.push_back(edge);
    } else if (lone != listed.end()) {
      repeats(
          edge, *reverse->second,
          fmt::format(", and covers both ways unless 'directed' is true. Either list every edge both ways, "
                      "[{}, {}] too, or none",
                      lone->from, lone->to));
    } else if (reverse->second->delay != edge.delay) {
      repeats(edge, *reverse->second,
              " with another delay; the two ways can differ only if 'directed' is true");
    }
  }
  return edges;
}

/// Runs before the routes are tabulated, which is slow for a large graph.
void require_connected(const Value& given, RouterId routers, const std::vector<Edge>& edges, bool directed) {
  std::vector<std::vector<RouterId>> successors(routers);
  std::vector<std::vector<RouterId>> feeders(routers);
  for (const Edge& edge : edges) {
    successors[edge.from].push_back(edge.to);
    (directed ? feeders : successors)[edge.to].push_back(edge.from);
  }
  const auto refuse = [&](const std::string& cause) { given.fail("the graph is disconnected: " + cause); };
  for (RouterId router = 0; router < routers; ++router) {
    if (successors[router].empty() && feeders[router].empty())
      refuse(fmt::format("router {} has no edge; routers are numbered from 0, without gaps", router));
  }
  const auto first_unreached = [&](const std::vector<std::vector<RouterId>>& next) {
    std::vector<Vertex> numbers(routers, kNoVertex);
    number_from(0, numbers, [&](RouterId router, auto visit) { std::ranges::for_each(next[router], visit); });
    return std::ranges::find(numbers, kNoVertex) - numbers.begin();
  };
  if (const auto to = first_unreached(successors); to < routers)
    refuse(fmt::format("no path leads from router 0 to router {}", to));
  if (const auto from = first_unreached(feeders); directed && from < routers)
    refuse(fmt::format("no path leads from router {} to router 0", from));
}

EdgeList given_edges(const TopologySection& section, std::string_view key, const GraphFacts& facts) {
  if (key == "file") return read_edge_file(*section.keys.take("file"), facts, section.scenario);
  const Value list = section.keys.require("edges", "[[0, 1], [1, 2]]");
  if (list.node().items.size() > kMaxEdges) list.fail(fmt::format("the limit is {} edges", kMaxEdges));
  return {list.list("a list of edges, such as [[0, 1], [1, 2]]")};
}

struct GraphChoice {
  bool directed = false;
  Delay link_delay = 1;
  TerminalParams terminals;
  std::vector<std::uint32_t> terminals_by_router;  // if they are listed
  RouterId routers = 0;                            // 0 unless it is declared
};

KeyTable graph_table(GraphChoice& graph, const SharedKeys& shared) {
  const Key same_for_all = shared.terminals_per_router(graph.terminals.per_router);
  const auto read_terminals = [&graph, same_for_all](Section& section, std::string_view key) {
    if (!section.at(key).is_list()) return same_for_all.read(section, key);
    graph.terminals_by_router = section.record(key, section.take(key)->integers("a list", 0, kMaxPorts));
    if (std::ranges::count(graph.terminals_by_router, 0) == std::ssize(graph.terminals_by_router))
      section.fail(key, "at least one router needs a terminal");
  };
  return {{"edges"},
          {"file"},
          {"directed", graph.directed},
          SharedKeys::link_delay(graph.link_delay),
          if_given({"routers", graph.routers, 2, kMaxTabulatedRouters}),
          {same_for_all.name, read_terminals},
          SharedKeys::terminal_delay(graph.terminals.delay)};
}

std::shared_ptr<const Topology> build_graph(GraphChoice graph, const TopologySection& section) {
  Section& keys = section.keys;
  const bool directed = graph.directed;
  const std::optional<RouterId> declared = graph.routers > 0 ? std::optional(graph.routers) : std::nullopt;
  const std::string_view key = keys.ruling_key({"file", "edges"});
  const EdgeList given = given_edges(section, key, {directed, declared});
  keys.refuse_unread({"edges"}, key, "a graph whose edges are in a file");
  keys.take("file");  // `edges` overrides a file from a lower layer
  if (given.edges.empty()) keys.fail(key, "expected at least one edge");
  std::vector<Edge> listed;
  listed.reserve(given.edges.size());
  for (const Value& each : given.edges) listed.push_back(read_edge(section, each, declared));
  const std::vector<Edge> edges = distinct_edges(listed, directed);
  if (given.has_one_way_arrows && !keys.peek("directed") && edges.size() == listed.size()) {
    section.scenario.warnings.emplace_back(
        "topology.file: each arrow is read as a link both ways; set topology.directed to true for one-way "
        "links, or to false to keep these");
  }

  RouterId routers = graph.routers;
  Json resolved = Json::array();
  for (const Edge& edge : edges) {
    routers = std::max({routers, edge.from + 1, edge.to + 1});
    resolved.push_back(edge.delay ? Json{edge.from, edge.to, *edge.delay} : Json{edge.from, edge.to});
  }
  keys.record("edges", std::move(resolved));

  require_connected(keys.at(key), routers, edges, directed);
  Network network(routers);
  if (graph.terminals_by_router.empty())
    graph.terminals_by_router.assign(routers, graph.terminals.per_router);
  if (graph.terminals_by_router.size() != routers)
    keys.at("terminals_per_router")
        .expected(fmt::format("one value, or one for each of the {} routers", routers));
  for (RouterId router = 0; router < routers; ++router)
    network.attach(router, router, {graph.terminals_by_router[router], graph.terminals.delay});
  const auto add = directed ? &Network::link : &Network::join;
  for (const Edge& edge : edges)
    edge.given.blaming([&] { (network.*add)(edge.from, edge.to, edge.delay.value_or(graph.link_delay), 0); });
  const std::string name =
      fmt::format("{}graph of {}", directed ? "directed " : "", counted(routers, "router"));
  return section.tabulate(std::move(network), name, key);
}

}  // namespace

TopologyKind graph_kind() { return {graph_table, build_graph}; }

}  // namespace flitwave
