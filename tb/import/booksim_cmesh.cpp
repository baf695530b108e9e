// BookSim's concentrated mesh: k x k routers with four terminals each. Along each of its four edges, an
// express link joins the routers that are k/2 apart.
#include <fmt/format.h>

#include "flitwave/tb/import/booksim_floorplan.hpp"
#include "flitwave/tb/import/booksim_sections.hpp"
#include "flitwave/tb/scenario/sections/table_reader.hpp"

namespace flitwave {
namespace {

struct ExpressMesh {
  unsigned k;
  Delay express_delay;

  bool on_edge(unsigned coordinate) const { return coordinate == 0 || coordinate == k - 1; }

  Json edges() const {
    Json edges = Json::array();
    for (RouterId router = 0; router < k * k; ++router) {
      const unsigned x = router % k;
      const unsigned y = router / k;
      if (x + 1 < k) edges.push_back({router, router + 1});
      if (y + 1 < k) edges.push_back({router, router + k});
      if (on_edge(y) && x < k / 2) edges.push_back({router, router + k / 2, express_delay});
      if (on_edge(x) && y < k / 2) edges.push_back({router, router + k / 2 * k, express_delay});
    }
    return edges;
  }

  /// The next coordinate along a row or column, by an express link wherever that does not overshoot.
  unsigned step(unsigned from, unsigned to, unsigned line) const {
    const unsigned apart = from < to ? to - from : from - to;
    const unsigned length = on_edge(line) && apart >= k / 2 ? k / 2 : std::min(apart, 1U);
    return from < to ? from + length : from - length;
  }

  /// Dimension order, x first.
  Json next_hops() const {
    Json rows = Json::array();
    for (RouterId router = 0; router < k * k; ++router) {
      const unsigned x = router % k;
      const unsigned y = router / k;
      Json& row = rows.emplace_back();
      for (RouterId to = 0; to < k * k; ++to)
        row.push_back(x != to % k ? y * k + step(x, to % k, y) : step(y, to / k, x) * k + x);
    }
    return rows;
  }
};

}  // namespace

void import_cmesh(const BookSimConfig& config, BookSimNetwork& network) {
  for (const auto& [setting, needed] : {std::pair{"n", 2}, {"c", 4}, {"xr", 2}, {"yr", 2}}) {
    if (config.number(setting) != needed)
      config.refuse(setting, fmt::format("BookSim's cmesh needs {} = {}", setting, needed));
  }
  if (config.number("x") != config.number("y")) config.refuse("y", "BookSim needs y equal to x");
  const auto k = static_cast<unsigned>(config.integer("k", 2, 512));
  const bool by_length = config.flag("use_noc_latency");
  // With k = 2 the express links double the others, and one pair serves as well as the other.
  if (routing_among(config, {"dor", "dor_no_express"}) == "dor_no_express" || k == 2) {
    network.section = {{"kind", "mesh"}, {"shape", {k, k}}};
    network.routing["order"] = "low_first";
  } else {
    if (k % 2 != 0) config.refuse("k", "BookSim's express links need an even k; dor_no_express does not");
    if (k * k > kMaxTableRouters)
      config.refuse("k",
                    fmt::format("dor needs a table, of which the limit is {} routers", kMaxTableRouters));
    const ExpressMesh mesh{k, by_length ? k : 1};
    network.section = {{"kind", "graph"}, {"edges", mesh.edges()}};
    network.routing = {{"algorithm", "table"}, {kNextHopsKey, mesh.next_hops()}};
  }
  network.section["terminals_per_router"] = 4;
  network.section["link_delay"] = by_length ? 2 : 1;
  network.our_terminal = Floorplan{k, 2}.our_terminals(k * k);
}

}  // namespace flitwave
