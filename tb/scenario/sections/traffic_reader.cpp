#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "flitwave/models/traffic/patterns.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"
#include "flitwave/tb/trace/trace.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kMaxFlows = 64;
constexpr FlitCount kUsualFlits = 4;

TerminalId read_terminal(const Value& value, const Topology& topology) {
  const std::int64_t id = parse_integer(value.node().text).value_or(-1);
  if (id < 0 || id >= topology.terminals())
    value.expected(fmt::format("a terminal from 0 to {}", topology.terminals() - 1));
  return static_cast<TerminalId>(id);
}

std::vector<TerminalId> read_terminals(Section& section, std::string_view key, const Topology& topology) {
  std::vector<TerminalId> terminals;
  for (const Value& item : section.require(key, "[0, 3]").list("a list of terminals")) {
    terminals.push_back(read_terminal(item, topology));
  }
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
  std::vector<FlitCount> flits;
  for (const Value& item : section.take("packet_flits")->list("a list"))
    flits.push_back(static_cast<FlitCount>(item.integer(1, kMaxFlits)));
  if (flits.empty()) lengths->expected("at least one length");
  section.record("packet_flits", flits);
  const std::vector<double> shares = read_shares(section, "packet_shares", flits.size(), "lengths");
  std::vector<PacketLengths::Entry> entries(flits.size());
  for (std::size_t at = 0; at < flits.size(); ++at) entries[at] = {flits[at], shares[at]};
  return PacketLengths(entries);
}

/// Whether an optional part of a flow is on. `none` turns off an inherited one; an empty value could mean
/// either.
bool is_given(Section& section, std::string_view key) {
  const std::optional<Value> value = section.take(key);
  if (!value || value->is_word("none")) return false;
  if (!value->node().is_map()) value->expected("a map, or none");
  return true;
}

void read_burst(Section& section, Flow& flow) {
  if (!is_given(section, "burst")) return;
  Section burst = section.section("burst", {"on_cycles", "off_cycles"});
  const auto span = [&](std::string_view key) {
    return burst.record(key, burst.require(key, "50").number(1, 1e9));
  };
  flow.burst = Burst{span("on_cycles"), span("off_cycles")};
  section.record("burst", burst.resolved());
  if (flow.packet_chance() > 1 + 1e-9) {
    section.fail(
        "burst",
        fmt::format(
            "a source creates at most one packet a cycle, so these bursts reach a load of {:.3g} at most",
            flow.load / flow.packet_chance()));
  }
}

void read_reply(Section& section, Flow& flow) {
  if (!is_given(section, "reply")) return;
  Section keys = section.section("reply", {"flits", "outstanding", "delay"});
  Reply& reply = flow.reply.emplace();
  reply.flits = keys.integer("flits", reply.flits, 1, kMaxFlits);
  reply.outstanding = keys.integer("outstanding", reply.outstanding, 1, 65'535);
  reply.delay = keys.integer("delay", reply.delay, 0, kMaxLinkDelay);
  section.record("reply", keys.resolved());
}

void read_sources(Section& section, const Topology& topology, Flow& flow) {
  if (const std::optional<Value> given = section.take("sources"); !given || given->is_word("all")) return;
  flow.sources = read_terminals(section, "sources", topology);
  std::ranges::sort(flow.sources);
  if (flow.sources.empty()) section.fail("sources", "expected at least one terminal, or all");
  const auto twice = std::ranges::adjacent_find(flow.sources);
  if (twice != flow.sources.end())
    section.fail("sources", fmt::format("terminal {} is listed twice", *twice));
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

std::string read_flow_name(Section& section, const std::vector<Flow>& earlier) {
  const std::optional<Value> given = section.take("name");
  std::string name = given ? given->text() : fmt::format("flow{}", earlier.size());
  const auto unfit = [](unsigned char letter) { return letter == '.' || std::iscntrl(letter) != 0; };
  if (name.size() > 64 || std::ranges::any_of(name, unfit))
    given->expected("up to 64 characters, with no '.' or control character");
  if (std::ranges::any_of(
          earlier, [&](const Flow& flow) { return canonical_name(flow.name) == canonical_name(name); })) {
    section.fail("name", fmt::format("another flow is called {}", excerpt(name)));
  }
  return section.record("name", name);
}

std::vector<Flow> read_flows(Section& traffic, const Topology& topology, std::uint64_t seed) {
  const Value list = *traffic.take("flows");
  const std::vector<Value> items = list.list("a list of flows");
  if (items.empty() || items.size() > kMaxFlows) list.expected(fmt::format("1 to {} flows", kMaxFlows));
  std::vector<Flow> flows;
  Json resolved = Json::array();
  for (const Value& item : items) {
    Section section(item, keys_of("traffic.flows.N"));
    std::string name = read_flow_name(section, flows);
    flows.push_back(read_flow(section, topology, seed + mix(flows.size())));
    flows.back().name = std::move(name);
    if (flows.back().packets_per_terminal.has_value() != flows.front().packets_per_terminal.has_value()) {
      item.fail("flows are all steady (load) or all batches (packets_per_terminal)");
    }
    resolved.push_back(section.resolved());
  }
  traffic.record("flows", resolved);
  return flows;
}

std::vector<DirectedPacket> read_packets(Section& traffic, const Topology& topology) {
  constexpr std::string_view kExpected = "a list such as [{at: 0, from: 27, to: 21, flits: 4}]";
  const FlitCount usual_flits = traffic.integer("packet_flits", kUsualFlits, 1, kMaxFlits);
  const Value list = *traffic.take("packets");
  std::vector<DirectedPacket> packets;
  Json resolved = Json::array();
  for (const Value& item : list.list(kExpected)) {
    Section section(item, {"at", "from", "to", "flits"});
    DirectedPacket& packet = packets.emplace_back();
    packet.at = section.integer<Cycle>("at", 0, 0, kMaxCount);
    packet.from = section.record("from", read_terminal(section.require("from", "0"), topology));
    packet.to = section.record("to", read_terminal(section.require("to", "1"), topology));
    packet.flits = section.integer("flits", usual_flits, 1, kMaxFlits);
    resolved.push_back(section.resolved());
  }
  if (packets.empty()) list.expected(kExpected);
  traffic.record("packets", std::move(resolved));
  return packets;
}

void read_trace(Section& traffic, const TraceLimits& limits, Scenario& scenario) {
  const Value name = *traffic.take("trace");
  if (name.node().text.empty()) name.expected("the path of a CSV or netrace file");
  const std::filesystem::path path = scenario.files.emplace_back(name.input_path());
  try {
    scenario.trace = load_trace(path, limits, scenario.traffic);
  } catch (const InputError& error) {
    name.fail(error.what());
  }
  traffic.record("trace", name.text());
  const std::string hash = traffic.record("trace_hash", scenario.trace->hash);
  // A hash from a lower layer belongs to the trace that this one overrode.
  const std::optional<Value> pinned = traffic.take("trace_hash");
  if (pinned && pinned->layer() >= name.layer() && !pinned->is_word(hash))
    pinned->fail(fmt::format("{} is not the same trace: its hash is {}", path.string(), hash));
}

}  // namespace

std::shared_ptr<const Pattern> read_pattern(Section& section, const Topology& topology, std::uint64_t seed) {
  MakePattern* const make = section.choice("pattern", kPatterns, &make_uniform);
  PatternParams params{.seed = seed};
  if (make == make_hotspot) {
    params.hotspots = read_terminals(section, "hotspots", topology);
    params.hotspot_share = section.number("hotspot_share", params.hotspot_share, 0, 1);
    if (section.peek("hotspot_weights"))
      params.hotspot_weights = read_shares(section, "hotspot_weights", params.hotspots.size(), "hotspots");
  }
  if (make == make_map) params.map = read_terminals(section, "map", topology);
  if (make == make_dimension_complement)
    params.dimension = section.integer("dimension", params.dimension, 0, kMaxRouters);
  section.refuse_unread({"hotspots", "hotspot_share", "hotspot_weights", "map", "dimension"}, "pattern",
                        fmt::format("the {} pattern", name_of(kPatterns, make)));
  return section.blaming_keys([&] { return make(topology, params); });
}

void read_traffic(Section& root, const Topology& topology, Scenario& scenario) {
  const Keys& keys = keys_of("traffic");
  Section section = root.section("traffic", keys);
  Traffic& traffic = scenario.traffic;
  const std::uint64_t seed = scenario.fabric.seed;
  const std::string_view kind =
      section.ruling_key({"trace", "packets", "flows", "packets_per_terminal", "load"});
  section.take("collective");  // `none` turns off an inherited one
  if (collective_of(root)) {
    read_collective(root, section, topology, scenario);
  } else if (kind == "trace") {
    Section router = root.section("router", keys_of("router"));
    read_trace(section, {topology.terminals(), read_flit_bytes(router), kMaxCount}, scenario);
    section.refuse_unread(keys, kind, "a trace");
  } else if (kind == "packets") {
    traffic.packets = read_packets(section, topology);
    section.refuse_unread(keys, kind, "a list of packets");
  } else if (kind == "flows") {
    traffic.flows = read_flows(section, topology, seed);
    section.refuse_unread(keys, kind, "a list of flows; give it in each flow");
  } else {
    if (section.peek("flows"))
      section.fail(kind, "with a list of flows, this key belongs in each, such as traffic.flows.0");
    traffic.flows.push_back(read_flow(section, topology, seed));
    section.refuse_unread({"trace_hash"}, kind, "traffic that is not a trace");
    section.refuse_unread({"algorithm", "message_flits", "segments", "repeats", "acknowledge", "all_port",
                           "message_bytes", "pieces", "header_flits"},
                          section.peek("collective") ? "collective" : kind,
                          "traffic that is not a collective");
  }
  root.record("traffic", section.resolved());
}

}  // namespace flitwave
