// The `run` and `waves` sections: how long a run lasts, and which part of it a waveform shows.
#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {
namespace {

constexpr std::array<Named<bool>, 2> kBuildOrders{{{"forward", false}, {"reverse", true}}};

template <Cycle kLeast>
std::optional<Cycle> read_cycles_or_auto(Section& section, std::string_view key) {
  section.record(key, "auto");
  const std::optional<Value> value = section.take_unless(key, "auto");
  if (!value) return std::nullopt;
  const std::string what = fmt::format("auto, or a whole number from {} to {}", kLeast, grouped(kMaxCount));
  return section.record(key, section.units().cycles(*value, kLeast, kMaxCount, what));
}

/// A bare 2 could mean 2% or 200%, so only a bare number below 1 is taken, as a share.
double read_precision(Section& section, std::string_view key) {
  double percent = 100 * RunParams{}.precision;
  if (const std::optional<Value> value = section.take(key)) {
    percent = value->percentage().value_or(100 * parse_number(trim(value->node().text)).value_or(0));
    if (percent <= 0 || percent >= 100)
      value->expected("a share of the mean above 0 and below 100%, such as 2%");
  }
  section.record(key, fmt::format("{}%", percent));
  return percent / 100;
}

KeyTable run_table(Scenario& scenario) {
  return {{"seed", scenario.fabric.seed, 0, kMaxSeed},
          {"warmup", scenario.run.warmup, read_cycles_or_auto<0>},
          {"measure", scenario.run.measure, read_cycles_or_auto<1>},
          {"precision", scenario.run.precision, read_precision},
          {"max_cycles", scenario.run.max_cycles, read_cycles_or_auto<1>},
          {"drain", scenario.run.drain},
          {"build_order", scenario.fabric.build_in_reverse, kBuildOrders}};
}

KeyTable wave_table(Scenario& scenario) {
  WaveParams& waves = scenario.waves;
  const auto read_routers = [&](Section& section, std::string_view key) {
    const std::optional<Value> given = section.take(key);
    if (!given) return;
    const RouterId routers = scenario.topology().routers();
    std::vector<bool> listed(routers);
    for (const RouterId router : given->integers("a list of routers, such as [0, 1]", 0, routers - 1)) {
      if (!listed[router]) waves.routers.push_back(router);
      listed[router] = true;
    }
    if (waves.routers.empty()) given->expected("at least one router");
    section.record(key, waves.routers);
  };
  const auto read_end = [&](Section& section, std::string_view key) {
    waves.to = section.cycles(key, waves.to, waves.from, kMaxCount);
  };
  return {
      {"routers", read_routers}, cycles_key("from", waves.from, 0, kMaxCount), if_given({"to", read_end})};
}

}  // namespace

Keys run_keys() { return names_of(run_table); }
Keys wave_keys() { return names_of(wave_table); }

void read_run(Section& root, Scenario& scenario) { read_section(root, "run", run_table(scenario)); }

void read_waves(Section& root, Scenario& scenario) {
  if (root.peek("waves")) read_section(root, "waves", wave_table(scenario));
}

}  // namespace flitwave
