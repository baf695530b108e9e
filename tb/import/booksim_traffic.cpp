#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include <fmt/core.h>

#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/topology/mesh.hpp"
#include "flitwave/models/traffic/flow.hpp"
#include "flitwave/models/traffic/patterns.hpp"
#include "flitwave/tb/import/booksim_sections.hpp"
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
double tidy(double value) { return *parse_number(fmt::format("{:.12g}", value)); }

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

/// Comes before a list is made that could be far longer than the configuration.
void require_listable(const BookSimConfig& config, std::uint64_t terminals) {
  if (terminals < kMaxNodes) return;
  config.refuse("traffic", fmt::format("this takes a list of {}, and a scenario has a limit of {} nodes",
                                       counted(terminals, "terminal"), grouped(kMaxNodes)));
}

/// BookSim's permutations act on its own terminal ids, which its digit patterns see as a grid of side xr * k.
Json import_permutation(const BookSimConfig& config, const BookSimNetwork& network, MakePattern* make) {
  const auto terminals = static_cast<TerminalId>(network.our_terminal.size());
  GridParams their_grid{{{terminals}}};
  if (make == make_tornado || make == make_neighbour) {
    const auto side = static_cast<std::uint32_t>(config.integer("xr", 1, 16) * network.k);
    if (std::pow(side, network.n) != terminals)
      config.refuse("traffic", "this pattern needs (xr * k)^n terminals");
    their_grid.dimensions.assign(network.n, {side});
  }
  std::unique_ptr<Pattern> pattern;
  try {
    pattern = make(Mesh(their_grid), {});
  } catch (const ParameterError& error) {
    config.refuse("traffic", error.what());
  }
  if (std::ranges::is_sorted(network.our_terminal)) return {{"pattern", name_of(kPatterns, make)}};

  require_listable(config, terminals);
  Random unused(0, Purpose::destinations, 0);
  std::vector<TerminalId> map(terminals);
  for (TerminalId source = 0; source < terminals; ++source) {
    map[network.our_terminal[source]] = network.our_terminal[pattern->destination(source, unused)];
  }
  return {{"pattern", "map"}, {"map", map}};
}

/// BookSim sends everything to the hotspots, and takes an optional second list of their weights.
Json import_hotspots(const BookSimConfig& config, const BookSimNetwork& network,
                     const std::string& arguments) {
  const std::vector<std::string> lists = booksim_items(fmt::format("{{{}}}", arguments));
  const std::vector<std::int64_t> theirs =
      whole_numbers(config, "traffic", lists[0], 0, std::ssize(network.our_terminal) - 1);
  std::vector<std::int64_t> weights =
      whole_numbers(config, "traffic", lists.size() > 1 ? lists[1] : "1", 1, 1000);
  weights.resize(theirs.size(), weights.back());
  require_listable(config, std::reduce(weights.begin(), weights.end()));
  std::vector<TerminalId> hotspots;
  for (std::size_t at = 0; at < theirs.size(); ++at)
    hotspots.insert(hotspots.end(), weights[at], network.our_terminal[theirs[at]]);
  return {{"pattern", "hotspot"}, {"hotspots", hotspots}, {"hotspot_share", 1}};
}

Json import_pattern(const BookSimConfig& config, const BookSimNetwork& network) {
  const auto [name, arguments] = booksim_call(config.word("traffic"));
  if (name == "hotspot" && !arguments.empty()) return import_hotspots(config, network, arguments);
  if (name == "uniform") return {{"pattern", "uniform"}};
  const auto permutation = std::ranges::find(kBookSimPermutations, name, &Named<MakePattern*>::name);
  if (permutation == kBookSimPermutations.end() || !arguments.empty()) {
    config.refuse("traffic",
                  "only uniform, bitcomp, bitrev, transpose, shuffle, tornado, neighbor and hotspot({...}) "
                  "can be imported");
  }
  return import_permutation(config, network, permutation->value);
}

/// Returns the mean length.
double import_lengths(const BookSimConfig& config, Json& traffic) {
  const std::vector<std::int64_t> sizes =
      whole_numbers(config, "packet_size", config.word("packet_size"), 1, kMaxFlits);
  std::vector<std::int64_t> rates =
      whole_numbers(config, "packet_size_rate", config.word("packet_size_rate"), 0, 1'000'000);
  rates.resize(sizes.size(), rates.back());
  if (std::ranges::max(rates) == 0) config.refuse("packet_size_rate", "at least one rate must be above 0");
  traffic["packet_flits"] = sizes.size() == 1 ? Json(sizes.front()) : Json(sizes);
  if (sizes.size() > 1) traffic["packet_shares"] = rates;
  std::vector<PacketLengths::Entry> entries(sizes.size());
  for (std::size_t at = 0; at < sizes.size(); ++at)
    entries[at] = {static_cast<FlitCount>(sizes[at]), static_cast<double>(rates[at])};
  return PacketLengths(entries).mean();
}

/// Alpha is the chance of turning on, beta of turning off, and r1 of a packet while on. BookSim works out
/// whichever is negative from the packet rate.
Json import_bursts(const BookSimConfig& config, double packet_rate) {
  double alpha = config.number("burst_alpha");
  double beta = config.number("burst_beta");
  const double on_rate = config.number("burst_r1");
  if ((alpha < 0) + (beta < 0) + (on_rate < 0) != 1)
    config.refuse("burst_r1", "exactly one of burst_alpha, burst_beta and burst_r1 must be negative");
  if (alpha < 0) alpha = beta * packet_rate / (on_rate - packet_rate);
  if (beta < 0) beta = alpha * (on_rate - packet_rate) / packet_rate;
  const auto is_chance = [](double value) { return value >= 1e-9 && value <= 1; };  // false for 0/0 too
  if (!is_chance(alpha))
    config.refuse("burst_alpha", "the chance of turning on must be above 0 and at most 1");
  if (!is_chance(beta))
    config.refuse("burst_beta", "the chance of turning off must be above 0 and at most 1");
  return {{"on_cycles", tidy(1 / beta)}, {"off_cycles", tidy(1 / alpha)}};
}

}  // namespace

Json import_traffic(const BookSimConfig& config, const BookSimNetwork& network) {
  config.require_defaults({"classes", "use_read_write"});
  Json traffic = import_pattern(config, network);
  const double mean_flits = import_lengths(config, traffic);
  const double load =
      config.number("injection_rate") * (config.flag("injection_rate_uses_flits") ? 1 : mean_flits);
  if (load < 0 || load > 1 + 1e-12)
    config.refuse("injection_rate",
                  fmt::format("that is {:.6g} flits per cycle, and a terminal can send 0 to 1", load));
  traffic["load"] = tidy(load);
  if (canonical_name(config.word("injection_process")) == "on_off") {
    traffic["burst"] = import_bursts(config, load / mean_flits);
  } else {
    config.require_defaults({"injection_process"});
  }
  return traffic;
}

Json import_run(const BookSimConfig& config) {
  config.require_defaults({"include_queuing"});
  const std::string type = canonical_name(config.word("sim_type"));
  if (type != "latency" && type != "throughput")
    config.refuse("sim_type", "only latency and throughput runs can be imported");
  const std::int64_t period = config.integer("sample_period", 1, 100'000'000);
  const std::int64_t samples = config.integer("max_samples", 1, 10'000);
  const std::int64_t warmup = config.integer("warmup_periods", 0, 10'000);
  const bool ends_warm = warmup < samples;  // BookSim counts the warm-up among its samples
  return {{"seed", config.integer("seed", 0, std::numeric_limits<std::int64_t>::max())},
          {"warmup", ends_warm ? warmup * period : 0},
          {"measure", (ends_warm ? samples - warmup : samples) * period},
          {"drain", type == "latency"}};
}

}  // namespace flitwave
