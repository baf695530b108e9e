// The `traffic` section: one flow, a list of flows, a list of packets, a trace or a collective.
#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"
#include "flitwave/tb/trace/trace.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kMaxFlows = 64;

std::vector<Flow> read_flows(Section& traffic, const Topology& topology, std::uint64_t seed,
                             const ClassReader& read_class) {
  const Value list = *traffic.take("flows");
  const std::vector<Value> items = list.list("a list of flows");
  if (items.empty() || items.size() > kMaxFlows) list.expected(fmt::format("1 to {} flows", kMaxFlows));
  std::vector<Flow> flows;
  std::vector<std::string> names;
  Json resolved = Json::array();
  for (const Value& item : items) {
    Section section = traffic.nested(item, keys_of("traffic.flows.N"));
    names.push_back(read_name(section, "flow", names));
    const TrafficClassId traffic_class = read_class(section);
    flows.push_back(read_flow(section, topology, seed + mix(flows.size())));
    flows.back().name = names.back();
    flows.back().traffic_class = traffic_class;
    if (flows.back().packets_per_terminal.has_value() != flows.front().packets_per_terminal.has_value()) {
      item.fail("flows are all steady (load) or all batches (packets_per_terminal)");
    }
    resolved.push_back(section.resolved());
  }
  traffic.record("flows", resolved);
  return flows;
}

std::vector<DirectedPacket> read_packets(Section& traffic, const Topology& topology,
                                         const ClassReader& read_class) {
  constexpr std::string_view kExpected = "a list such as [{at: 0, from: 27, to: 21, flits: 4}]";
  const FlitCount usual_flits = read_packet_length(traffic);
  const TrafficClassId usual_class = read_class(traffic);
  const Value list = *traffic.take("packets");
  std::vector<DirectedPacket> packets;
  Json resolved = Json::array();
  for (const Value& item : list.list(kExpected)) {
    Section section = traffic.nested(item, {"at", "from", "to", "flits", ClassReader::kKey});
    DirectedPacket& packet = packets.emplace_back();
    packet.at = section.cycles("at", 0, 0, kMaxCount);
    packet.from = section.record("from", read_terminal(section.require("from", "0"), topology));
    packet.to = section.record("to", read_terminal(section.require("to", "1"), topology));
    packet.flits = section.flits("flits", usual_flits, 1);
    packet.traffic_class = read_class(section, usual_class);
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
  const ClassReader read_class(root, scenario.fabric.router);
  std::vector<std::string> classes(scenario.fabric.router.classes.size());
  std::ranges::transform(scenario.fabric.router.classes, classes.begin(), &TrafficClass::name);
  if (section.take_unless("collective", "none")) {
    scenario.collective_class = read_class(section);
    classes.clear();  // it has no parts to report
    read_collective(root, section, topology, scenario);
  } else if (kind == "trace") {
    read_trace(section,
               {topology.terminals(), peek_router(root, "flit_bytes").flit_bytes, kMaxCount, classes,
                read_class(section)},
               scenario);
    section.refuse_unread(keys, kind, "a trace");
  } else if (kind == "packets") {
    traffic.packets = read_packets(section, topology, read_class);
    section.refuse_unread(keys, kind, "a list of packets");
  } else if (kind == "flows") {
    traffic.flows = read_flows(section, topology, seed, read_class);
    section.refuse_unread(keys, kind, "a list of flows; give it in each flow");
  } else {
    if (section.peek("flows"))
      section.fail(kind, "with a list of flows, this key belongs in each, such as traffic.flows.0");
    const TrafficClassId traffic_class = read_class(section);
    traffic.flows.push_back(read_flow(section, topology, seed));
    traffic.flows.back().traffic_class = traffic_class;
    section.refuse_unread({"trace_hash"}, kind, "traffic that is not a trace");
    section.refuse_unread(collective_keys(), section.peek("collective") ? "collective" : kind,
                          "traffic that is not a collective");
  }
  traffic.classes = std::move(classes);
  root.record("traffic", section.resolved());
}

}  // namespace flitwave
