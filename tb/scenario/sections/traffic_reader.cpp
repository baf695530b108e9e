// The `traffic` section: one flow, a list of flows, a list of packets, a trace, a job or a collective.
#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"
#include "flitwave/tb/stats/results.hpp"
#include "flitwave/tb/trace/trace.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kMaxFlows = 64;

/// A flow with no name is called `noun` and its number.
std::vector<Flow> read_flows(Section& traffic, std::string_view key, std::string_view noun,
                             const Topology& topology, std::uint64_t seed, const ClassReader& read_class) {
  const Value list = *traffic.take(key);
  const std::vector<Value> items = list.list("a list of flows, such as [{load: 0.2}]");
  if (items.empty() || items.size() > kMaxFlows) list.expected(fmt::format("1 to {} flows", kMaxFlows));
  std::vector<Flow> flows;
  std::vector<std::string> names;
  Json resolved = Json::array();
  for (const Value& item : items) {
    Section section = traffic.nested(item, traffic.all_keys_of("traffic.flows.N"));
    names.push_back(read_name(section, noun, names));
    const TrafficClassId traffic_class = read_class(section);
    flows.push_back(read_flow(section, topology, seed + mix(flows.size())));
    flows.back().name = names.back();
    flows.back().traffic_class = traffic_class;
    if (flows.back().packets_per_terminal.has_value() != flows.front().packets_per_terminal.has_value()) {
      item.fail("flows are all steady (load) or all batches (packets_per_terminal)");
    }
    resolved.push_back(section.resolved());
  }
  traffic.record(key, resolved);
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

}  // namespace

std::vector<Flow> read_background(Section& traffic, const Topology& topology, std::uint64_t seed,
                                  const ClassReader& read_class) {
  constexpr std::string_view kKey = "background";
  const std::optional<Value> given = traffic.take_unless(kKey, "none");
  if (!given || (given->is_list() && given->node().items.empty())) return {};
  std::vector<Flow> flows = read_flows(traffic, kKey, kKey, topology, seed, read_class);
  if (flows.front().packets_per_terminal)
    given->fail("background flows are steady, so each takes a load and no packets_per_terminal");
  if (std::ranges::any_of(flows, [](const Flow& flow) { return canonical_name(flow.name) == kJobFlow; }))
    given->fail(
        fmt::format("the results call the job itself '{}', so give this flow another name", kJobFlow));
  return flows;
}

void read_hashed_file(Section& traffic, const std::string& key, std::string_view expected, Scenario& scenario,
                      const std::function<std::string(const std::filesystem::path&)>& load) {
  const Value name = *traffic.take(key);
  const std::filesystem::path path = scenario.traffic_file = add_input_file(name, expected, scenario);
  traffic.record(key, name.text());
  const std::string hash =
      traffic.record(key + "_hash", name.blaming<InputError>([&] { return load(path); }));
  // A hash from a lower layer belongs to the file that this one overrode.
  const std::optional<Value> pinned = traffic.take(key + "_hash");
  if (pinned && pinned->layer() >= name.layer() && !pinned->is_word(hash))
    pinned->fail(fmt::format("{} is not the same {}: its hash is {}", path.string(), key, hash));
}

Keys traffic_keys() {
  return flow_keys() + Keys{"flows", "packets", "trace", "trace_hash", "job", "job_hash", "collective"} +
         collective_keys() + job_keys();
}

void read_traffic(Section& root, const Topology& topology, Scenario& scenario) {
  const Keys keys = root.all_keys_of("traffic");
  Section section = root.section("traffic");
  Traffic& traffic = scenario.traffic;
  const std::uint64_t seed = scenario.fabric.seed;
  const std::string_view kind =
      section.ruling_key({"job", "trace", "packets", "flows", "packets_per_terminal", "load"});
  const ClassReader read_class(root, scenario.fabric.router);
  std::vector<std::string> classes(scenario.fabric.router.classes.size());
  std::ranges::transform(scenario.fabric.router.classes, classes.begin(), &TrafficClass::name);
  const bool is_collective = section.take_unless("collective", "none").has_value();
  if (is_collective || kind == "job") scenario.workload_class = read_class(section);
  if (is_collective) {
    read_collective(root, section, topology, scenario);
  } else if (kind == "job") {
    read_goal_job(root, section, topology, scenario);
    section.refuse_unread(keys, kind, "a job from a file");
  } else if (kind == "trace") {
    const TraceLimits limits{topology.terminals(), flit_bytes_of(root), kMaxCount, classes,
                             read_class(section)};
    read_hashed_file(section, "trace", "the path of a CSV or netrace file", scenario,
                     [&](const std::filesystem::path& path) {
                       scenario.trace = load_trace(path, limits, traffic);
                       return scenario.trace->hash;
                     });
    section.refuse_unread(keys, kind, "a trace");
  } else if (kind == "packets") {
    traffic.packets = read_packets(section, topology, read_class);
    section.refuse_unread(keys, kind, "a list of packets");
  } else if (kind == "flows") {
    traffic.flows = read_flows(section, kind, "flow", topology, seed, read_class);
    section.refuse_unread(keys, kind, "a list of flows; give it in each flow");
  } else {
    if (section.peek("flows"))
      section.fail(kind, "with a list of flows, this key belongs in each, such as traffic.flows.0");
    const TrafficClassId traffic_class = read_class(section);
    traffic.flows.push_back(read_flow(section, topology, seed));
    traffic.flows.back().traffic_class = traffic_class;
    section.refuse_unread({"trace_hash"}, kind, "traffic that is not a trace");
    const std::string_view decider = section.peek("collective") ? "collective" : kind;
    section.refuse_unread(collective_keys(), decider, "traffic that is not a collective");
    section.refuse_unread(job_keys() + Keys{"job_hash"}, decider,
                          "traffic that is not a job or a collective");
  }
  // The results are split by class, except that a job or a collective that runs alone has nothing to split.
  const bool has_parts = !(scenario.collective || scenario.job) || !traffic.background.empty();
  if (has_parts) traffic.classes = std::move(classes);
  root.record("traffic", section.resolved());
}

}  // namespace flitwave
