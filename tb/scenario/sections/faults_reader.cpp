// The `faults` section.
#include <cmath>

#include <fmt/format.h>

#include "flitwave/models/topology/connectivity.hpp"
#include "flitwave/models/topology/faults.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/topology_section.hpp"

namespace flitwave {
namespace {

/// The `faults` section as it is read.
struct FaultChoice {
  std::shared_ptr<Faults> faults;
  RouterId routers = 0;
  std::size_t random_links = 0;
  std::size_t random_routers = 0;
  std::uint64_t seed = 0;
  bool reroute = true;
};

std::vector<Value> listed_faults(Section& section, std::string_view key, std::string_view example) {
  const std::optional<Value> list = section.take(key);
  if (!list) return {};
  return list->list(fmt::format("a list such as {} (a count goes under random_{})", example, key));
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

KeyTable fault_table(FaultChoice& choice) {
  const auto read_links = [&](Section& section, std::string_view key) {
    for (const Value& item : listed_faults(section, key, "[[0, 1]]")) {
      const std::pair<RouterId, RouterId> ends = read_router_pair(item, choice.routers);
      item.blaming([&] { choice.faults->kill_link(ends.first, ends.second); });
    }
    section.record(key, choice.faults->links());
  };
  const auto read_routers = [&](Section& section, std::string_view key) {
    for (const Value& item : listed_faults(section, key, "[5]")) {
      const auto router = static_cast<RouterId>(item.integer(0, choice.routers - 1));
      item.blaming([&] { choice.faults->kill_router(router); });
    }
    section.record(key, choice.faults->routers());
  };
  const auto read_random_links = [&](Section& section, std::string_view key) {
    choice.random_links = read_fault_count(section, key, choice.faults->healthy_links());
  };
  const auto read_random_routers = [&](Section& section, std::string_view key) {
    choice.random_routers = read_fault_count(section, key, choice.routers);
  };
  return {{"links", read_links},
          {"routers", read_routers},
          {"random_links", read_random_links},
          {"random_routers", read_random_routers},
          if_given({"seed", choice.seed, 0, kMaxSeed}),
          {"reroute", choice.reroute}};
}

}  // namespace

Keys fault_keys() { return names_of(fault_table); }

std::shared_ptr<const Topology> read_faults(Section& root, const std::shared_ptr<const Topology>& healthy,
                                            Scenario& scenario) {
  if (!root.take_unless("faults", "none")) return healthy;
  Section section = root.section("faults");
  const auto faults = std::make_shared<Faults>(healthy);
  FaultChoice choice{.faults = faults,
                     .routers = healthy->routers(),
                     .seed = scenario.fabric.seed,
                     .reroute = !peek_collective(root).tolerates_loss};
  read_keys(section, fault_table(choice));
  section.blaming_keys([&] {
    faults->kill_random_links(choice.random_links, choice.seed);
    faults->kill_random_routers(choice.random_routers, choice.seed);
  });
  root.record("faults", section.resolved());
  if (faults->none()) return healthy;

  scenario.faults = faults;
  if (!choice.reroute) {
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
