// A graph, from its edges. Those of a file are recorded inline, so that results stand on their own.
#include <map>

#include "flitwave/models/topology/graph.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/edge_file.hpp"
#include "flitwave/tb/scenario/topology_section.hpp"

namespace flitwave {
namespace {

struct Edge {
  Value given;
  RouterId from;
  RouterId to;
  std::optional<Delay> delay;
};

RouterId read_edge_end(const Value& end, std::optional<RouterId> routers) {
  const std::int64_t id = parse_integer(end.node().text).value_or(-1);
  if (id < 0) end.expected("a router, counted from 0");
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

void refuse_repeated_edges(const std::vector<Edge>& edges, bool directed) {
  std::map<std::pair<RouterId, RouterId>, const Edge*> seen;
  for (const Edge& edge : edges) {
    const bool swapped = !directed && edge.from > edge.to;
    const auto [entry, is_new] =
        seen.try_emplace(swapped ? std::pair(edge.to, edge.from) : std::pair(edge.from, edge.to), &edge);
    if (is_new) continue;
    const Edge& first = *entry->second;
    edge.given.fail(
        fmt::format("the edge [{}, {}] is repeated: it is first given at {}{}", edge.from, edge.to,
                    first.given.node().place.text(),
                    first.from == edge.from ? "" : ", and covers both ways unless 'directed' is true"));
  }
}

/// Why some router cannot reach some other, if that is so.
std::optional<std::string> disconnection(RouterId routers, const std::vector<Edge>& edges, bool directed) {
  std::array<std::vector<std::vector<RouterId>>, 2> next{};  // forwards and backwards
  next.fill(std::vector<std::vector<RouterId>>(routers));
  for (const Edge& edge : edges) {
    next[0][edge.from].push_back(edge.to);
    next[directed ? 1 : 0][edge.to].push_back(edge.from);
  }
  for (RouterId router = 0; routers > 1 && router < routers; ++router) {
    if (next[0][router].empty() && next[1][router].empty())
      return fmt::format("router {} has no edge; routers are numbered from 0, without gaps", router);
  }
  for (unsigned backwards = 0; backwards < (directed ? 2 : 1); ++backwards) {
    std::vector<bool> met(routers);
    for (std::vector<RouterId> open{0}; !open.empty();) {
      const RouterId router = open.back();
      open.pop_back();
      if (!met[router])
        open.insert(open.end(), next[backwards][router].begin(), next[backwards][router].end());
      met[router] = true;
    }
    const auto missed = std::find(met.begin(), met.end(), false) - met.begin();
    if (missed < routers)
      return fmt::format("no path leads from router {} to router {}", backwards != 0 ? missed : 0,
                         backwards != 0 ? 0 : missed);
  }
  return std::nullopt;
}

std::vector<Value> given_edges(const TopologySection& section, std::string_view key) {
  if (key == "edges") {
    const Value list = section.keys.require("edges", "[[0, 1], [1, 2]]");
    if (list.node().items.size() > kMaxEdges) list.fail(fmt::format("the limit is {} edges", kMaxEdges));
    return list.list("a list of edges, such as [[0, 1], [1, 2]]");
  }
  const Value name = *section.keys.take("file");
  std::vector<Value> rows = read_edge_file(name, section.scenario.warnings);
  section.scenario.files.push_back(name.path());
  return rows;
}

}  // namespace

std::shared_ptr<const Topology> read_graph(const TopologySection& section) {
  Section& keys = section.keys;
  const std::string_view key = keys.ruling_key({"file", "edges"});
  const std::vector<Value> given = given_edges(section, key);
  keys.refuse_unread({"edges"}, key, "a graph whose edges are in a file");
  keys.take("file");  // one from a lower layer is overridden
  if (given.empty()) keys.fail(key, "expected at least one edge");
  const bool directed = keys.flag("directed", false);
  const Delay usual_delay = section.delay("link_delay");
  const TerminalParams terminals = section.terminals();
  std::optional<RouterId> declared;
  if (keys.peek("routers")) declared = section.required("routers", 8, 2, kMaxTabulatedRouters);

  std::vector<Edge> edges;
  RouterId routers = declared.value_or(0);
  Json resolved = Json::array();
  for (const Value& each : given) {
    const Edge& edge = edges.emplace_back(read_edge(section, each, declared));
    routers = std::max({routers, edge.from + 1, edge.to + 1});
    resolved.push_back(edge.delay ? Json{edge.from, edge.to, *edge.delay} : Json{edge.from, edge.to});
  }
  keys.record("edges", std::move(resolved));
  refuse_repeated_edges(edges, directed);

  if (const std::optional<std::string> cause = disconnection(routers, edges, directed))
    keys.fail(key, "the graph is disconnected: " + *cause);
  Network network(routers);
  network.attach_to_all(terminals);
  for (const Edge& edge : edges) {
    try {
      (network.*(directed ? &Network::link : &Network::join))(edge.from, edge.to,
                                                              edge.delay.value_or(usual_delay));
    } catch (const ParameterError& error) {
      edge.given.fail(error.what());
    }
  }
  return section.tabulate(
      std::move(network),
      fmt::format("{}graph of {}", directed ? "directed " : "", counted(routers, "router")), key);
}

}  // namespace flitwave
