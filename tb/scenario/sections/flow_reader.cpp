// The keys of one flow: its pattern, packet lengths, timing, sources and replies.
#include <fmt/format.h>

#include "flitwave/models/traffic/patterns.hpp"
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

PacketLengths read_lengths(Section& section) {
  const std::optional<Value> lengths = section.peek("packet_flits");
  if (!lengths || !lengths->is_list()) {
    const FlitCount flits = section.integer("packet_flits", kUsualFlits, 1, kMaxFlits);
    section.refuse_unread({"packet_shares"}, "packet_flits", "packets of one length");
    return PacketLengths(flits);
  }
  const std::vector<FlitCount> flits = section.take("packet_flits")->integers("a list", 1, kMaxFlits);
  if (flits.empty()) lengths->expected("at least one length");
  section.record("packet_flits", flits);
  const std::vector<double> shares = read_shares(section, "packet_shares", flits.size(), "lengths");
  std::vector<PacketLengths::Entry> entries(flits.size());
  for (std::size_t at = 0; at < flits.size(); ++at) entries[at] = {flits[at], shares[at]};
  return PacketLengths(entries);
}

/// Whether a flow has a burst or a reply. An empty value is refused, because it could mean on or off.
bool is_turned_on(Section& section, std::string_view key) {
  const std::optional<Value> value = section.take_unless(key, "none");
  if (value && !value->node().is_map()) value->expected("a map, or none");
  return value.has_value();
}

double read_burst_cycles(Section& section, std::string_view key) {
  return section.record(key, section.require(key, "50").number(1, 1e9));
}

void read_burst(Section& section, Flow& flow) {
  if (!is_turned_on(section, "burst")) return;
  Burst& burst = flow.burst.emplace();
  read_section(section, "burst",
               {{"on_cycles", burst.on_cycles, read_burst_cycles},
                {"off_cycles", burst.off_cycles, read_burst_cycles}});
  if (flow.packet_chance() > 1 + 1e-9) {
    section.fail(
        "burst",
        fmt::format(
            "a source creates at most one packet a cycle, so these bursts reach a load of {:.3g} at most",
            flow.load / flow.packet_chance()));
  }
}

void read_reply(Section& section, Flow& flow) {
  if (!is_turned_on(section, "reply")) return;
  Reply& reply = flow.reply.emplace();
  read_section(section, "reply",
               {{"flits", reply.flits, 1, kMaxFlits},
                {"outstanding", reply.outstanding, 1, 65'535},
                {"delay", reply.delay, 0, kMaxLinkDelay}});
}

void read_sources(Section& section, const Topology& topology, Flow& flow) {
  if (!section.take_unless("sources", "all")) return;
  flow.sources = read_terminals(section, "sources", topology);
  std::ranges::sort(flow.sources);
  if (flow.sources.empty()) section.fail("sources", "expected at least one terminal, or all");
  const auto twice = std::ranges::adjacent_find(flow.sources);
  if (twice != flow.sources.end())
    section.fail("sources", fmt::format("terminal {} is listed twice", *twice));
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
  Keys keys;
  for (const auto& [name, kind] : kPatterns) {
    for (const PatternKey& key : kind.keys) {
      if (std::ranges::count(keys, key.name) == 0) keys.push_back(key.name);
    }
  }
  return keys;
}

Keys flow_keys() {
  return Keys{"pattern", "load", "packet_flits", "packet_shares", "packets_per_terminal"} + pattern_keys() +
         Keys{"sources", "burst", "reply", "initial_delay"};
}

TerminalId read_terminal(const Value& value, const Topology& topology) {
  const TerminalId last = topology.terminals() - 1;
  return static_cast<TerminalId>(value.integer(0, last, fmt::format("a terminal from 0 to {}", last)));
}

std::shared_ptr<const Pattern> read_pattern(Section& section, const Topology& topology, std::uint64_t seed) {
  const PatternKind kind = section.choice("pattern", kPatterns, PatternKind{make_uniform});
  PatternParams params{.seed = seed};
  for (const PatternKey& key : kind.keys)
    std::visit([&](auto member) { read_pattern_key(section, key, topology, params, member); }, key.member);
  section.refuse_unread(pattern_keys(), "pattern", fmt::format("the {} pattern", name_of(kPatterns, kind)));
  return section.blaming_keys([&] { return kind.make(topology, params); });
}

Flow read_flow(Section& section, const Topology& topology, std::uint64_t seed) {
  Flow flow;
  flow.pattern = read_pattern(section, topology, seed);
  flow.lengths = read_lengths(section);
  if (section.ruling_key({"packets_per_terminal", "load"}) == "load") {
    flow.load = section.number("load", flow.load, 0, 1);
    read_burst(section, flow);
    section.refuse_unread({"initial_delay"}, "load",
                          "steady traffic, only to a batch (packets_per_terminal)");
  } else {
    flow.packets_per_terminal = section.integer<std::uint64_t>("packets_per_terminal", 1, 1, 1'000'000'000);
    if (section.peek("initial_delay"))
      flow.initial_delay = section.integer<Cycle>("initial_delay", 0, 0, kMaxCount);
    section.refuse_unread({"load", "burst"}, "packets_per_terminal", "a batch (packets_per_terminal)");
  }
  read_sources(section, topology, flow);
  read_reply(section, flow);
  return flow;
}

}  // namespace flitwave
