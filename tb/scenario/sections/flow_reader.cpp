// The keys of one flow: its pattern, packet lengths, timing, sources and replies.
#include <fmt/format.h>

#include "flitwave/models/traffic/patterns.hpp"
#include "flitwave/tb/scenario/sections/plugin_reader.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {
namespace {

std::vector<TerminalId> read_terminals(Section& section, std::string_view key, const Topology& topology) {
  std::vector<TerminalId> terminals;
  for (const Value& item : section.require(key, "[0, 3]").list("a list of terminals"))
    terminals.push_back(read_terminal(item, topology));
  return section.record(key, terminals);
}

/// The relative shares of `count` things, equal unless they are given.
std::vector<double> read_shares(Section& section, std::string_view key, std::size_t count,
                                std::string_view things) {
  std::vector<double> shares(count, 1);
  if (const std::optional<Value> given = section.take(key)) {
    const std::string expected = fmt::format("a number for each of the {} {}", count, things);
    const std::vector<Value> items = given->list(expected);
    if (items.size() != count) given->expected(expected);
    std::ranges::transform(items, shares.begin(), [](const Value& item) { return item.number(0, 1e9); });
    if (std::ranges::all_of(shares, [](double share) { return share == 0; }))
      given->fail("at least one must be above 0");
  }
  return section.record(key, shares);
}

constexpr const char* kFlits = "packet_flits";
constexpr const char* kBytes = "packet_bytes";
constexpr const char* kShares = "packet_shares";

/// Takes whichever key gives the packets' length.
std::string_view length_key(Section& section) {
  return section.take_one_of({kBytes, kFlits}, "packets whose length");
}

/// Returns the length in flits, and as it is recorded under this key.
std::pair<FlitCount, std::int64_t> read_length(Section& section, std::string_view key, const Value& value) {
  if (key == kBytes) {
    const FlitCount flits = section.units().flits_of_bytes(value, 1);
    return {flits, read_bytes(value, 1, kMaxCount)};
  }
  const FlitCount flits = section.units().flits(value, 1);
  return {flits, flits};
}

PacketLengths read_lengths(Section& section, std::string_view /*either_key*/) {
  const std::string_view key = length_key(section);
  if (!section.at(key).is_list()) {
    section.refuse_unread({kShares}, key, "packets of one length");
    return PacketLengths(read_packet_length(section));
  }
  std::vector<PacketLengths::Entry> entries;
  Json resolved = Json::array();
  for (const Value& item : section.at(key).list("a list")) {
    const auto [flits, as_recorded] = read_length(section, key, item);
    entries.push_back({flits, 1});
    resolved.push_back(as_recorded);
  }
  if (entries.empty()) section.at(key).expected("at least one length");
  section.record(key, resolved);
  const std::vector<double> shares = read_shares(section, kShares, entries.size(), "lengths");
  for (std::size_t at = 0; at < entries.size(); ++at) entries[at].share = shares[at];
  return PacketLengths(entries);
}

/// Whether a flow has a burst or a reply. An empty value is refused, because it could mean on or off.
bool is_turned_on(Section& section, std::string_view key) {
  const std::optional<Value> value = section.take_unless(key, "none");
  if (value && !value->node().is_map()) value->expected("a map, or none");
  return value.has_value();
}

double read_burst_cycles(Section& section, std::string_view key) {
  return section.record(key, section.units().mean_cycles(section.require(key, "50"), 1, 1e9));
}

std::optional<Burst> read_burst(Section& section, std::string_view key) {
  if (!is_turned_on(section, key)) return std::nullopt;
  Burst burst;
  read_section(section, key,
               {{"on_cycles", burst.on_cycles, read_burst_cycles},
                {"off_cycles", burst.off_cycles, read_burst_cycles}});
  return burst;
}

std::optional<Reply> read_reply(Section& section, std::string_view key) {
  if (!is_turned_on(section, key)) return std::nullopt;
  Reply reply;
  read_section(section, key,
               {flits_key("flits", reply.flits, 1),
                {"outstanding", reply.outstanding, 1, 65'535},
                cycles_key("delay", reply.delay, 0, kMaxLinkDelay)});
  return reply;
}

std::vector<TerminalId> read_sources(Section& section, std::string_view key, const Topology& topology) {
  if (!section.take_unless(key, "all")) return {};
  std::vector<TerminalId> sources = read_terminals(section, key, topology);
  std::ranges::sort(sources);
  if (sources.empty()) section.fail(key, "expected at least one terminal, or all");
  if (const auto twice = std::ranges::adjacent_find(sources); twice != sources.end())
    section.fail(key, fmt::format("terminal {} is listed twice", *twice));
  return sources;
}

/// The keys of any flow, beside those of its pattern. The topology is needed only to read them.
KeyTable flow_table(Flow& flow, const Topology* topology) {
  const auto sources = [&flow, topology](Section& section, std::string_view key) {
    flow.sources = read_sources(section, key, *topology);
  };
  return {{kFlits, flow.lengths, read_lengths},
          {kBytes},
          {kShares},
          {"sources", sources},
          {"reply", flow.reply, read_reply}};
}

KeyTable steady_table(Flow& flow) {
  return {rate_key("load", flow.load, 0), {"burst", flow.burst, read_burst}};
}

KeyTable batch_table(Flow& flow) {
  return {{"packets_per_terminal", flow.packets_per_terminal.emplace(), 1, 1'000'000'000},
          if_given(cycles_key("initial_delay", flow.initial_delay, 0, kMaxCount))};
}

template <class T>
void read_pattern_key(Section& section, const PatternKey& key, const Topology& topology,
                      PatternParams& params, T PatternParams::*member) {
  if constexpr (std::is_integral_v<T>) {
    params.*member = section.integer(key.name, params.*member, 0, key.most);
  } else if constexpr (std::is_floating_point_v<T>) {
    params.*member = section.number(key.name, params.*member, 0, key.most);
  } else if constexpr (std::is_same_v<T, std::vector<TerminalId>>) {
    params.*member = read_terminals(section, key.name, topology);
  } else if (section.peek(key.name)) {
    params.*member = read_shares(section, key.name, params.hotspots.size(), "hotspots");
  }
}

}  // namespace

Keys pattern_keys() {
  Keys keys{"pattern"};
  for (const auto& [name, kind] : kPatterns) {
    for (const PatternKey& key : kind.keys) keys = keys + Keys{key.name};
  }
  return keys;
}

Keys flow_keys() {
  Flow unused;
  return pattern_keys() + names_of(steady_table) + names_of(batch_table) +
         names_of(flow_table(unused, nullptr)) + Keys{ClassReader::kKey};
}

FlitCount read_packet_length(Section& section) {
  const std::string_view key = length_key(section);
  if (!section.peek(key)) return section.record(key, kUsualFlits);
  const auto [flits, as_recorded] = read_length(section, key, section.at(key));
  section.record(key, as_recorded);
  return flits;
}

TerminalId read_terminal(const Value& value, const Topology& topology) {
  const TerminalId last = topology.terminals() - 1;
  return static_cast<TerminalId>(value.integer(0, last, fmt::format("a terminal from 0 to {}", last)));
}

std::shared_ptr<const Pattern> read_pattern(Section& section, const Topology& topology, std::uint64_t seed) {
  PatternKind kind{make_uniform};
  const Keys keys = pattern_keys() + section.plugins().patterns.keys();
  if (const auto* const row =
          choose_with_plugins(section, "pattern", kPatterns, kind, section.plugins().patterns)) {
    const PluginSettings settings = read_plugin_keys(section, row->keys, seed);
    section.refuse_unread(keys, "pattern", fmt::format("the {} pattern", row->name));
    return build_plugin(section, "pattern", *row, settings, topology);
  }
  PatternParams params{.seed = seed};
  for (const PatternKey& key : kind.keys)
    std::visit([&](auto member) { read_pattern_key(section, key, topology, params, member); }, key.member);
  section.refuse_unread(keys, "pattern", fmt::format("the {} pattern", name_of(kPatterns, kind)));
  return section.blaming_keys([&] { return kind.make(topology, params); });
}

Flow read_flow(Section& section, const Topology& topology, std::uint64_t seed) {
  Flow flow;
  flow.pattern = read_pattern(section, topology, seed);
  read_keys(section, flow_table(flow, &topology));
  if (section.ruling_key({"packets_per_terminal", "load"}) == "load") {
    read_keys(section, steady_table(flow));
    section.refuse_unread({"initial_delay"}, "load",
                          "steady traffic, only to a batch (packets_per_terminal)");
  } else {
    read_keys(section, batch_table(flow));
    section.refuse_unread(names_of(steady_table), "packets_per_terminal", "a batch (packets_per_terminal)");
  }
  if (flow.burst && flow.packet_chance() > 1 + 1e-9) {
    section.fail("burst", fmt::format("a source creates at most one packet a cycle, so these bursts reach a "
                                      "load of {:.3g} at most",
                                      flow.load / flow.packet_chance()));
  }
  return flow;
}

}  // namespace flitwave
