// The `traffic` section: one flow, a list of flows, a list of packets, a trace or a collective.
#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"
#include "flitwave/tb/trace/trace.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kMaxFlows = 64;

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
  scenario.trace = name.blaming<InputError>([&] { return load_trace(path, limits, scenario.traffic); });
  traffic.record("trace", name.text());
  const std::string hash = traffic.record("trace_hash", scenario.trace->hash);
  // A hash from a lower layer belongs to the trace that this one overrode.
  const std::optional<Value> pinned = traffic.take("trace_hash");
  if (pinned && pinned->layer() >= name.layer() && !pinned->is_word(hash))
    pinned->fail(fmt::format("{} is not the same trace: its hash is {}", path.string(), hash));
}

}  // namespace

Keys traffic_keys() {
  return flow_keys() + Keys{"flows", "packets", "trace", "trace_hash", "collective"} + collective_keys();
}

void read_traffic(Section& root, const Topology& topology, Scenario& scenario) {
  const Keys keys = traffic_keys();
  Section section = root.section("traffic");
  Traffic& traffic = scenario.traffic;
  const std::uint64_t seed = scenario.fabric.seed;
  const std::string_view kind =
      section.ruling_key({"trace", "packets", "flows", "packets_per_terminal", "load"});
  if (section.take_unless("collective", "none")) {
    read_collective(root, section, topology, scenario);
  } else if (kind == "trace") {
    read_trace(section, {topology.terminals(), peek_router(root, "flit_bytes").flit_bytes, kMaxCount},
               scenario);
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
    section.refuse_unread(collective_keys(), section.peek("collective") ? "collective" : kind,
                          "traffic that is not a collective");
  }
  root.record("traffic", section.resolved());
}

}  // namespace flitwave
