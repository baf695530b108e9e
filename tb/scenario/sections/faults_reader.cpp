// The `faults` section.
#include <cmath>

#include <fmt/format.h>

#include "flitwave/models/topology/connectivity.hpp"
#include "flitwave/models/topology/faults.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/topology_section.hpp"

namespace flitwave {
namespace {

void read_listed_faults(Section& section, RouterId routers, Faults& faults) {
  const auto listed = [&](std::string_view key, std::string_view example) {
    const std::optional<Value> list = section.take(key);
    if (!list) return std::vector<Value>();
    return list->list(fmt::format("a list such as {} (a count goes under random_{})", example, key));
  };
  for (const Value& item : listed("links", "[[0, 1]]")) {
    const std::pair<RouterId, RouterId> ends = read_router_pair(item, routers);
    item.blaming([&] { faults.kill_link(ends.first, ends.second); });
  }
  for (const Value& item : listed("routers", "[5]"))
    item.blaming([&] { faults.kill_router(static_cast<RouterId>(item.integer(0, routers - 1))); });
  section.record("links", faults.links());
  section.record("routers", faults.routers());
}

/// Reads a count, or a percentage of `all` rounded to the nearest whole.
std::size_t read_fault_count(Section& section, std::string_view key, std::size_t all) {
  const std::optional<Value> value = section.take(key);
  if (!value) return section.record(key, 0);
  const std::string what = fmt::format("a count from 0 to {}, or a share such as 5%", all);
  const std::optional<double> percent = value->percentage();
  if (!percent) return section.record(key, value->integer(0, static_cast<std::int64_t>(all), what));
  if (*percent < 0 || *percent > 100) value->expected(what);
  section.record(key, fmt::format("{}%", *percent));
  return std::llround(*percent / 100 * static_cast<double>(all));
}

void read_random_faults(Section& section, RouterId routers, std::uint64_t seed, Faults& faults) {
  const std::size_t dead_links = read_fault_count(section, "random_links", faults.healthy_links());
  const std::size_t dead_routers = read_fault_count(section, "random_routers", routers);
  if (section.peek("seed")) seed = section.integer("seed", seed, 0, kMaxSeed);
  section.blaming_keys([&] {
    faults.kill_random_links(dead_links, seed);
    faults.kill_random_routers(dead_routers, seed);
  });
}

}  // namespace

Keys fault_keys() { return {"links", "routers", "random_links", "random_routers", "seed", "reroute"}; }

std::shared_ptr<const Topology> read_faults(Section& root, const std::shared_ptr<const Topology>& healthy,
                                            Scenario& scenario) {
  if (!root.take_unless("faults", "none")) return healthy;
  Section section = root.section("faults");
  const auto faults = std::make_shared<Faults>(healthy);
  read_listed_faults(section, healthy->routers(), *faults);
  read_random_faults(section, healthy->routers(), scenario.fabric.seed, *faults);
  const bool reroute = section.flag("reroute", !peek_collective(root).tolerates_loss);
  root.record("faults", section.resolved());
  if (faults->none()) return healthy;

  scenario.faults = faults;
  if (!reroute) {
    // A dead link would take only some of a packet's flits if they can go by different paths.
    if (const Switching switching = peek_router(root, "switching").switching;
        !traits_of(switching).keeps_flit_order)
      section.fail("reroute",
                   fmt::format("{} switches must know of the faults", name_of(kSwitchings, switching)));
    scenario.fabric.dead_links = faults->dead_outputs();
    return healthy;
  }
  const DimensionOrder order = peek_routing(root).params.order;
  std::shared_ptr<const Topology> survivor =
      root.at("faults").blaming([&] { return faults->survivor(order, spare_memory()); });
  if (const std::uint64_t pairs = find_cut_off(*survivor, 0).pairs; pairs > 0) {
    scenario.warnings.push_back(fmt::format(
        "faults cut off {} of terminals; their packets count as unroutable", counted(pairs, "ordered pair")));
  }
  return survivor;
}

}  // namespace flitwave
