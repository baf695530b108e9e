#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "flitwave/models/topology/connectivity.hpp"
#include "flitwave/models/topology/faults.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/topology_section.hpp"

namespace flitwave {
namespace {

void read_listed_faults(Section& section, RouterId routers, Faults& faults) {
  const auto each_of = [&](std::string_view key, std::string_view example, auto kill) {
    const std::optional<Value> list = section.take(key);
    if (!list) return;
    for (const Value& item :
         list->list(fmt::format("a list such as {} (a count goes under random_{})", example, key))) {
      try {
        kill(item);
      } catch (const ParameterError& error) {
        item.fail(error.what());
      }
    }
  };
  each_of("links", "[[0, 1]]", [&](const Value& item) {
    const auto [a, b] = read_router_pair(item, routers);
    faults.kill_link(a, b);
  });
  each_of("routers", "[5]", [&](const Value& item) {
    faults.kill_router(static_cast<RouterId>(item.integer(0, routers - 1)));
  });
  section.record("links", faults.links());
  section.record("routers", faults.routers());
}

/// A count, or a percentage of `all` to the nearest whole.
std::size_t read_fault_count(Section& section, std::string_view key, std::size_t all) {
  const std::optional<Value> value = section.take(key);
  const std::string_view text = value ? std::string_view(value->node().text) : "0";
  const bool is_share = text.ends_with('%');
  const double number = is_share ? parse_number(trim(text.substr(0, text.size() - 1))).value_or(-1)
                                 : static_cast<double>(parse_integer(text).value_or(-1));
  if (number < 0 || number > (is_share ? 100 : static_cast<double>(all)))
    value->expected(fmt::format("a count from 0 to {}, or a share such as 5%", all));
  section.record(key, is_share ? Json(fmt::format("{}%", number)) : Json(std::llround(number)));
  return static_cast<std::size_t>(std::llround(is_share ? number / 100 * static_cast<double>(all) : number));
}

void read_random_faults(Section& section, RouterId routers, std::uint64_t seed, Faults& faults) {
  const std::size_t dead_links = read_fault_count(section, "random_links", faults.healthy_links());
  const std::size_t dead_routers = read_fault_count(section, "random_routers", routers);
  if (section.peek("seed")) seed = section.integer("seed", seed, 0, std::numeric_limits<std::int64_t>::max());
  section.blaming_keys([&] {
    faults.kill_random_links(dead_links, seed);
    faults.kill_random_routers(dead_routers, seed);
  });
}

}  // namespace

std::shared_ptr<const Topology> read_faults(Section& root, const std::shared_ptr<const Topology>& healthy,
                                            Scenario& scenario) {
  if (const std::optional<Value> given = root.take("faults"); !given || given->is_word("none"))
    return healthy;
  Section section = root.section("faults", keys_of("faults"));
  auto faults = std::make_shared<Faults>(healthy);
  read_listed_faults(section, healthy->routers(), *faults);
  read_random_faults(section, healthy->routers(), scenario.fabric.seed, *faults);
  const bool reroute = section.flag("reroute", collective_of(root) != CollectiveKind::dispersal);
  root.record("faults", section.resolved());
  if (faults->none()) return healthy;

  scenario.faults = faults;
  if (!reroute) {
    if (is_bufferless(root)) section.fail("reroute", "deflection switches must know of the faults");
    scenario.fabric.dead_links = faults->dead_outputs();
    return healthy;
  }
  std::shared_ptr<const Topology> survivor;
  try {
    survivor = faults->survivor(dimension_order(root), spare_memory());
  } catch (const ParameterError& error) {
    root.fail("faults", error.what());
  }
  if (const std::uint64_t pairs = find_cut_off(*survivor, 0).pairs; pairs > 0) {
    scenario.warnings.push_back(fmt::format(
        "faults cut off {} of terminals; their packets count as unroutable", counted(pairs, "ordered pair")));
  }
  return survivor;
}

}  // namespace flitwave
