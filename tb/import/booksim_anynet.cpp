// An anynet becomes a graph with a table of next hops, since BookSim keeps one path of least delay for each
// pair.
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "flitwave/tb/import/anynet_file.hpp"
#include "flitwave/tb/import/booksim_sections.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/table_reader.hpp"

namespace flitwave {
namespace {

/// BookSim looks in the working folder. A user who is not in that folder means the file beside the settings.
std::filesystem::path find_network_file(const BookSimConfig& config) {
  namespace fs = std::filesystem;
  fs::path name = config.word("network_file");
  if (name.empty()) config.refuse("topology", "this needs a network_file");
  fs::path beside = fs::path(config.file_name()).parent_path() / name;
  std::error_code error;
  if (!fs::is_regular_file(name, error)) {
    if (fs::is_regular_file(beside, error)) return beside;
    config.refuse("network_file", "there is no such file in the working folder, or beside the configuration");
  }
  if (fs::is_regular_file(beside, error) && !fs::equivalent(name, beside, error))
    config.note(
        "network_file",
        "as in BookSim, this is the file in the working folder, not the one beside the configuration");
  return name;
}

/// The first hop towards each router, by Dijkstra's search. As in BookSim, routers at one distance are
/// settled in the order of their ids, and the first path to be found wins a tie.
std::vector<RouterId> first_hops(const AnyNet& net, RouterId source) {
  std::vector<RouterId> first(net.links.size(), kNoRouter);
  std::vector<Cycle> distance(net.links.size(), kNever);
  first[source] = source;
  distance[source] = 0;
  for (std::set<std::pair<Cycle, RouterId>> open{{0, source}}; !open.empty();) {
    const RouterId here = open.extract(open.begin()).value().second;
    for (const auto& [next, delay] : net.links[here]) {
      if (distance[here] + delay >= distance[next]) continue;
      open.erase({distance[next], next});
      open.emplace(distance[next] = distance[here] + delay, next);
      first[next] = here == source ? next : first[here];
    }
  }
  return first;
}

/// The graph is directed only if some link's two ways differ in delay.
Json anynet_graph(const AnyNet& net) {
  bool directed = false;
  for (RouterId from = 0; from < net.links.size(); ++from) {
    for (const auto& [to, delay] : net.links[from]) directed = directed || net.links[to].at(from) != delay;
  }
  Json edges = Json::array();
  for (RouterId from = 0; from < net.links.size(); ++from) {
    for (const auto& [to, delay] : net.links[from]) {
      if (directed || from < to) edges.push_back({from, to, delay});
    }
  }
  return {{"kind", "graph"}, {"directed", directed}, {"edges", std::move(edges)}};
}

}  // namespace

void import_anynet(const BookSimConfig& config, BookSimNetwork& network) {
  routing_among(config, {"min"});
  const AnyNet net = read_anynet_file(find_network_file(config));
  std::vector<TerminalId> terminals(net.links.size());
  for (const RouterId router : net.router_of) ++terminals[router];
  std::vector<TerminalId> next_id(terminals.size());
  std::exclusive_scan(terminals.begin(), terminals.end(), next_id.begin(), 0U);
  for (const RouterId router : net.router_of) network.our_terminal.push_back(next_id[router]++);
  if (!std::ranges::is_sorted(network.our_terminal))
    config.note("network_file",
                "Flitwave numbers the terminals in the order of their routers, and the traffic follows");

  Json rows = Json::array();
  for (RouterId router = 0; router < net.links.size(); ++router) {
    if (terminals[router] + net.links[router].size() > kMaxPorts)
      config.refuse("network_file",
                    fmt::format("router {} has more than the limit of {} ports", router, kMaxPorts));
    const std::vector<RouterId> row = first_hops(net, router);
    if (const auto lost = std::ranges::find(row, kNoRouter); lost != row.end())
      config.refuse("network_file",
                    fmt::format("no path leads from router {} to router {}", router, lost - row.begin()));
    rows.push_back(row);
  }
  if (net.links.size() == 1) {
    network.section = {{"kind", "single_router"}, {"terminals_per_router", terminals.front()}};
    return;
  }
  network.section = anynet_graph(net);
  network.section["terminals_per_router"] = terminals;
  network.routing = {{"algorithm", "table"}, {kNextHopsKey, std::move(rows)}};
}

}  // namespace flitwave
