#include "flitwave/tb/scenario/yaml/keys.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/models/core/named.hpp"

namespace flitwave {
namespace {

Keys flow_keys_and(const Keys& more) {
  Keys keys{"pattern",  "load",          "packet_flits",    "packet_shares", "packets_per_terminal",
            "hotspots", "hotspot_share", "hotspot_weights", "map",           "dimension",
            "sources",  "burst",         "reply",           "initial_delay"};
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

const std::vector<Named<Keys>>& sections() {
  static const std::vector<Named<Keys>> kSections{
      {"",
       {"format", "extends", "clock", "topology", "faults", "router", "routing", "traffic", "receivers",
        "run", "waves", "schedule", "steps", "expect"}},
      {"topology",
       {"kind",
        "dimensions",
        "shape",
        "terminals_per_router",
        "links_per_pair",
        "link_delay",
        "terminal_delay",
        "links",
        "degree",
        "levels",
        "multiplicity",
        "seed",
        "directed",
        "routers_per_group",
        "global_links",
        "groups",
        "local_delay",
        "global_delay",
        "q",
        "edges",
        "file",
        "routers",
        "generators",
        "subgroup"}},
      {"router",
       {"switching", "vcs", "buffer_flits", "flit_bytes", "pipeline", "vc_allocator", "switch_allocator",
        "arbiter", "speculative", "wait_for_tail_credit", "hold_switch", "input_speedup",
        "allocator_iterations", "shared_flits"}},
      {"router.pipeline", {"route", "vc_alloc", "switch_alloc", "crossbar", "credit"}},
      {"routing",
       {"algorithm", "order", "weight", "bias", "candidates", "candidate_count", "detour_budget",
        "congestion", "allow_deadlock", "barrier", "random_bits"}},
      {"traffic", flow_keys_and({"flows", "packets", "trace", "trace_hash", "collective", "algorithm",
                                 "message_flits", "segments", "repeats", "acknowledge", "all_port",
                                 "message_bytes", "pieces", "header_flits"})},
      {"traffic.flows.N", flow_keys_and({"name"})},
      {"receivers.N", {"terminals", "rate", "buffer_flits"}},
      {"run", {"seed", "warmup", "measure", "precision", "max_cycles", "drain", "build_order"}},
      {"waves", {"routers", "from", "to"}},
      {"schedule", {"factors", "words", "factorize", "search_steps"}},
      {"steps", {"switching", "ports", "priority", "queue_limit", "router_limit"}},
      {"faults", {"links", "routers", "random_links", "random_routers", "seed", "reroute"}},
  };
  return kSections;
}

}  // namespace

const Keys& keys_of(std::string_view section) {
  return std::ranges::find(sections(), section, &Named<Keys>::name)->value;
}

std::optional<std::string> home_of(std::string_view key) {
  std::vector<std::string> homes;
  for (const auto& [section, keys] : sections()) {
    if (section.ends_with(".N") && !homes.empty()) continue;
    if (std::ranges::find(keys, key) != keys.end())
      homes.push_back(section.empty() ? fmt::format("{}, at the top level", key)
                                      : fmt::format("{}.{}", section, key));
  }
  if (homes.empty()) return std::nullopt;
  return fmt::format("{}", fmt::join(homes, " or "));
}

}  // namespace flitwave
