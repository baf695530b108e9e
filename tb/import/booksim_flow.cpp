// The keys of one flow, from the settings of one of BookSim's traffic classes.
#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/topology/mesh.hpp"
#include "flitwave/models/traffic/flow.hpp"
#include "flitwave/models/traffic/patterns.hpp"
#include "flitwave/tb/import/booksim_sections.hpp"
#include "flitwave/tb/io/rounding.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

constexpr auto kBookSimPermutations = std::to_array<Named<MakePattern*>>({{"bitcomp", make_bit_complement},
                                                                          {"bitrev", make_bit_reverse},
                                                                          {"transpose", make_transpose},
                                                                          {"shuffle", make_shuffle},
                                                                          {"tornado", make_tornado},
                                                                          {"neighbour", make_neighbour}});

/// Without the noise of binary arithmetic, so that 0.005 x 20 prints as 0.1.
double tidy(double value) { return rounded_to(12, value); }

std::vector<std::int64_t> whole_numbers(const BookSimConfig& config, std::string_view setting,
                                        const std::string& list, std::int64_t least, std::int64_t most) {
  std::vector<std::int64_t> numbers;
  for (const std::string& item : booksim_items(list)) {
    numbers.push_back(parse_integer(item).value_or(least - 1));
    if (numbers.back() < least || numbers.back() > most)
      config.refuse(setting, fmt::format("expected whole numbers from {} to {}", least, most));
  }
  return numbers;
}

/// The grid of terminals that tornado and neighbor assume: n dimensions of xr * k. Their arguments, if any,
/// stand for k, n and xr.
GridParams digit_grid(const BookSimConfig& config, const BookSimNetwork& network,
                      const std::vector<std::string>& arguments) {
  std::array<std::int64_t, 3> sizes{config.integer("k", 1, kMaxRouters), config.integer("n", 1, 18),
                                    config.integer("xr", 1, 16)};
  for (std::size_t at = 0; at < std::min(arguments.size(), sizes.size()); ++at)
    sizes[at] = whole_numbers(config, "traffic", arguments[at], 1, at == 1 ? 18 : kMaxRouters).front();
  const auto [k, n, xr] = sizes;
  if (std::pow(xr * k, n) != static_cast<double>(network.our_terminal.size()))
    config.refuse("traffic", "this pattern needs (xr * k)^n terminals");
  return {std::vector(n, DimensionParams{static_cast<std::uint32_t>(xr * k)})};
}

/// BookSim's permutations act on its own terminal ids. Where ours of the same name would differ, they become
/// a map.
Json import_permutation(const BookSimConfig& config, const BookSimNetwork& network, MakePattern* make,
                        const std::vector<std::string>& arguments) {
  const auto terminals = static_cast<TerminalId>(network.our_terminal.size());
  const bool by_digits = make == make_tornado || make == make_neighbour;
  const GridParams their_grid =
      by_digits ? digit_grid(config, network, arguments) : GridParams{{{terminals}}};
  std::unique_ptr<Pattern> pattern;
  try {
    pattern = make(Mesh(their_grid), {});
  } catch (const ParameterError& error) {
    config.refuse("traffic", error.what());
  }
  const bool is_our_grid = network.section.value("shape", Json()) ==
                           Json(std::vector(their_grid.dimensions.size(), their_grid.dimensions[0].size));
  if (std::ranges::is_sorted(network.our_terminal) && (!by_digits || is_our_grid))
    return {{"pattern", name_of(kPatterns, PatternKind{make})}};

  Random unused(0, Purpose::destinations, 0);
  std::vector<TerminalId> map(terminals);
  for (TerminalId source = 0; source < terminals; ++source) {
    map[network.our_terminal[source]] = network.our_terminal[pattern->destination(source, unused)];
  }
  return {{"pattern", "map"}, {"map", map}};
}

/// BookSim sends everything to the hotspots. The first argument lists them, and the second their weights, so
/// hotspot({3,12}) is terminal 3 alone, and two hotspots are hotspot({{3,12}}).
Json import_hotspots(const BookSimConfig& config, const BookSimNetwork& network,
                     const std::vector<std::string>& arguments) {
  if (arguments.empty() || arguments[0].find('-') != std::string::npos) {
    config.refuse(
        "traffic",
        "BookSim draws a missing or negative hotspot from its own generator; name it, as in hotspot(3)");
  }
  std::vector<TerminalId> hotspots;
  for (const std::int64_t theirs :
       whole_numbers(config, "traffic", arguments[0], 0, std::ssize(network.our_terminal) - 1))
    hotspots.push_back(network.our_terminal[theirs]);
  Json traffic{{"pattern", "hotspot"}, {"hotspots", hotspots}, {"hotspot_share", 1}};
  if (arguments.size() == 1) return traffic;
  std::vector<std::int64_t> weights = whole_numbers(config, "traffic", arguments[1], 1, 1'000'000'000);
  weights.resize(hotspots.size(), weights.back());
  if (hotspots.size() > 1) {
    traffic["hotspot_weights"] = weights;
  } else {
    config.note("traffic",
                "to BookSim this is one hotspot and its weight; several are written hotspot({{3,12}})");
  }
  return traffic;
}

/// Uniform over the terminals that are not listed.
Json import_background(const BookSimConfig& config, const BookSimNetwork& network,
                       const std::vector<std::string>& arguments) {
  if (arguments.empty())
    config.refuse("traffic", "list the terminals to leave out, as in background({{3,12}})");
  std::set<TerminalId> others(network.our_terminal.begin(), network.our_terminal.end());
  for (const std::int64_t theirs :
       whole_numbers(config, "traffic", arguments[0], 0, std::ssize(network.our_terminal) - 1))
    others.erase(network.our_terminal[theirs]);
  if (others.empty()) config.refuse("traffic", "this leaves no terminal to send to");
  return {{"pattern", "hotspot"}, {"hotspots", others}, {"hotspot_share", 1}};
}

/// One of the chances of on/off injection, and the setting that gave it.
struct BurstChance {
  std::string_view setting;
  double value;
};

/// The chances of turning on (alpha), of turning off (beta), and of a packet while on (r1). The process's
/// arguments override the settings, in that order.
std::array<BurstChance, 3> read_burst_chances(const BookSimConfig& config,
                                              const std::vector<std::string>& arguments) {
  std::array<BurstChance, 3> chances{{{"burst_alpha"}, {"burst_beta"}, {"burst_r1"}}};
  for (std::size_t at = 0; at < chances.size(); ++at) {
    if (at >= arguments.size()) {
      chances[at].value = config.number(chances[at].setting);
    } else if (const std::optional<double> given = parse_number(arguments[at])) {
      chances[at] = {"injection_process", *given};
    } else {
      config.refuse("injection_process", "expected numbers, as in on_off({alpha,beta,r1})");
    }
  }
  return chances;
}

/// BookSim works out whichever chance is negative from the packet rate.
void import_bursts(const BookSimConfig& config, const std::vector<std::string>& arguments, double packet_rate,
                   Json& traffic) {
  auto [alpha, beta, r1] = read_burst_chances(config, arguments);
  if ((alpha.value < 0) + (beta.value < 0) + (r1.value < 0) != 1) {
    config.refuse(arguments.empty() ? "burst_r1" : "injection_process",
                  "exactly one of burst_alpha, burst_beta and burst_r1 must be negative");
  }
  if (alpha.value < 0) {
    alpha.value = beta.value * packet_rate / (r1.value - packet_rate);
  } else if (beta.value < 0) {
    beta.value = alpha.value * (r1.value - packet_rate) / packet_rate;
  } else {
    r1 = {"injection_rate", packet_rate * (alpha.value + beta.value) / alpha.value};
  }
  const auto require_chance = [&](const BurstChance& chance, double least, std::string_view of) {
    if (tidy(chance.value) >= least && tidy(chance.value) <= 1) return;
    config.refuse(chance.setting, fmt::format("the chance of {} comes to {:.6g}, and must be from {} to 1",
                                              of, chance.value, least));
  };
  constexpr double kRarest = 1e-9;  // the inverse of a scenario's longest span
  require_chance(alpha, kRarest, "turning on");
  require_chance(r1, 0, "a packet while on");
  if (beta.value == 0) return;  // a source that never turns off is steady
  require_chance(beta, kRarest, "turning off");
  traffic["burst"] = {{"on_cycles", tidy(1 / beta.value)}, {"off_cycles", tidy(1 / alpha.value)}};
}

}  // namespace

Json import_pattern(const BookSimConfig& config, const BookSimNetwork& network) {
  const auto [name, arguments] = config.call("traffic");
  if (name == "hotspot") return import_hotspots(config, network, arguments);
  if (name == "uniform") return {{"pattern", "uniform"}};
  if (name == "background") return import_background(config, network, arguments);
  if (name == "bad_dragon") {
    if (network.topology != "dragonflynew" || !arguments.empty())
      config.refuse("traffic", "this pattern can be imported only on a dragonfly, and without arguments");
    return {{"pattern", "next_group"}};
  }
  const auto permutation = std::ranges::find(kBookSimPermutations, name, &Named<MakePattern*>::name);
  if (permutation == kBookSimPermutations.end()) {
    config.refuse("traffic",
                  "only uniform, bitcomp, bitrev, transpose, shuffle, tornado, neighbor, hotspot, background "
                  "and bad_dragon can be imported");
  }
  return import_permutation(config, network, permutation->value, arguments);
}

double import_lengths(const BookSimConfig& config, Json& flow) {
  const std::vector<std::int64_t> sizes =
      whole_numbers(config, "packet_size", config.word("packet_size"), 1, kMaxFlits);
  std::vector<std::int64_t> rates =
      whole_numbers(config, "packet_size_rate", config.word("packet_size_rate"), 0, 1'000'000);
  rates.resize(sizes.size(), rates.back());
  if (std::ranges::max(rates) == 0) config.refuse("packet_size_rate", "at least one rate must be above 0");
  flow["packet_flits"] = sizes.size() == 1 ? Json(sizes.front()) : Json(sizes);
  if (sizes.size() > 1) flow["packet_shares"] = rates;
  std::vector<PacketLengths::Entry> entries(sizes.size());
  for (std::size_t at = 0; at < sizes.size(); ++at)
    entries[at] = {static_cast<FlitCount>(sizes[at]), static_cast<double>(rates[at])};
  return PacketLengths(entries).mean();
}

void import_load(const BookSimConfig& config, double packet_rate, double mean_flits, Json& flow) {
  const double load = packet_rate * mean_flits;
  if (load < 0 || load > 1 + 1e-12)
    config.refuse("injection_rate",
                  fmt::format("that is {:.6g} flits per cycle, and a terminal can send 0 to 1", load));
  flow["load"] = tidy(load);
  const auto [process, arguments] = config.call("injection_process");
  if (process == "on_off") {
    import_bursts(config, arguments, packet_rate, flow);
  } else if (process != "bernoulli") {
    config.refuse("injection_process", "BookSim has bernoulli and on_off");
  }
}

}  // namespace flitwave
