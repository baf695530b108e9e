// BookSim's traffic classes, and its reads and writes, as flows and as the router's classes.
#include <array>

#include <fmt/format.h>

#include "flitwave/models/routing/vc_map.hpp"
#include "flitwave/models/topology/topology.hpp"
#include "flitwave/tb/import/booksim_sections.hpp"

namespace flitwave {
namespace {

/// Checks VCs that the routing will divide in two. `setting` is the one that gave their number.
void check_halves(const BookSimConfig& config, std::string_view setting, unsigned vcs) {
  if (vcs == 1) config.refuse(setting, "this routing splits the VCs in two, so it needs at least 2");
  if (vcs % 2 == 0) return;
  config.note(
      setting,
      "this routing splits the VCs in two. BookSim lets both halves use the odd one, which can deadlock; "
      "Flitwave gives it to the second half, and may saturate sooner");
}

Json one_way_flow(const BookSimConfig& config, const BookSimNetwork& network) {
  Json flow = import_pattern(config, network);
  const double mean_flits = import_lengths(config, flow);
  const double rate = config.number("injection_rate");
  import_load(config, config.flag("injection_rate_uses_flits") ? rate / mean_flits : rate, mean_flits, flow);
  return flow;
}

/// Every class may use every VC. By age, a terminal sends the oldest packet of any class, as flows of one
/// class do.
BookSimTraffic import_classes(const BookSimConfig& config, const BookSimNetwork& network,
                              std::size_t classes) {
  if (network.splits_vcs) check_halves(config, "num_vcs", config.vcs());
  if (classes == 1) return {one_way_flow(config, network)};
  const std::string priority = config.keyword("priority");
  if (priority == "age" && config.call("sw_allocator").name == "islip") {
    config.refuse("priority",
                  "BookSim's islip heeds age only among the VCs of one input, which Flitwave cannot do for "
                  "several classes; choose another sw_allocator");
  }
  BookSimTraffic traffic;
  for (std::size_t index = 0; index < classes; ++index) {
    const BookSimConfig own = config.of_class(index);
    const std::string name = fmt::format("class{}", index);
    Json flow{{"name", name}};
    if (priority != "age") {
      flow["class"] = name;
      const std::int64_t urgency = priority == "class" ? own.integer("class_priority", 0, 1'000'000) : 0;
      traffic.router_keys["classes"].push_back({{"name", name}, {"priority", urgency}, {"vcs", "all"}});
    }
    flow.update(one_way_flow(own, network));
    traffic.section["flows"].push_back(std::move(flow));
  }
  return traffic;
}

/// Reads or writes. Each array has the request's entry, then the reply's.
struct Transaction {
  std::string name;
  double share = 0;
  std::array<std::int64_t, 2> flits{};
  std::array<VcMask, 2> vcs{};
};

/// A negative end stands for that of the lower half of the VCs, or of the upper half for a reply.
VcMask read_vc_range(const BookSimConfig& config, const BookSimNetwork& network, const std::string& packet) {
  const std::int64_t vcs = config.vcs();
  if (network.picks_vcs) return bit_range(0, vcs);
  const bool is_reply = packet.ends_with("reply");
  const std::string last_setting = packet + "_end_vc";
  std::int64_t first = config.integer(packet + "_begin_vc", INT32_MIN, INT32_MAX);
  std::int64_t last = config.integer(last_setting, INT32_MIN, INT32_MAX);
  if (first < 0) first = is_reply ? vcs / 2 : 0;
  if (last < 0) last = (is_reply ? vcs : vcs / 2) - 1;
  if (first > last || last >= vcs) {
    config.refuse(last_setting,
                  fmt::format("this asks for VCs {} to {}, and with num_vcs = {} there are 0 to {}", first,
                              last, vcs, vcs - 1));
  }
  if (network.splits_vcs) check_halves(config, last_setting, last - first + 1);
  return bit_range(first, last + 1);
}

/// Those of reads and writes that occur.
std::vector<Transaction> read_transactions(const BookSimConfig& config, const BookSimNetwork& network) {
  const double writes = config.number("write_fraction");
  if (writes < 0 || writes > 1) config.refuse("write_fraction", "expected a number from 0 to 1");
  std::vector<Transaction> kinds;
  for (const auto& [kind, share] : {std::pair{"read", 1 - writes}, {"write", writes}}) {
    if (share == 0) continue;
    Transaction& each = kinds.emplace_back(Transaction{fmt::format("{}s", kind), share});
    for (const std::size_t leg : {0, 1}) {
      const std::string packet = fmt::format("{}_{}", kind, leg == 0 ? "request" : "reply");
      config.require_defaults({packet + "_subnet"});
      each.flits[leg] = config.integer(packet + "_size", 1, kMaxFlits);
      each.vcs[leg] = read_vc_range(config, network, packet);
    }
  }
  return kinds;
}

/// A rate in flits is divided by half the sum of the four sizes, rounded down, whatever share are writes.
double requests_per_cycle(const BookSimConfig& config) {
  if (!config.flag("injection_rate_uses_flits")) return config.number("injection_rate");
  std::int64_t flits = 0;
  for (const char* size : {"read_request_size", "read_reply_size", "write_request_size", "write_reply_size"})
    flits += config.integer(size, 1, kMaxFlits);
  const std::int64_t per_request = flits / 2;
  return config.number("injection_rate") / static_cast<double>(per_request);
}

/// One flow for transactions that differ at most in the length of their requests. BookSim sets no limit on
/// unanswered requests, so the flow has our highest.
Json request_flow(const BookSimConfig& config, const BookSimNetwork& network,
                  std::span<const Transaction> kinds) {
  const Transaction& first = kinds.front();
  const Transaction& last = kinds.back();
  Json flow = import_pattern(config, network);
  flow["packet_flits"] = first.flits[0];
  if (first.flits[0] != last.flits[0]) {
    flow["packet_flits"] = {first.flits[0], last.flits[0]};
    flow["packet_shares"] = {first.share, last.share};
  }
  double share = 0;
  double flits = 0;
  for (const Transaction& each : kinds) {
    share += each.share;
    flits += each.share * static_cast<double>(each.flits[0]);
  }
  import_load(config, share * requests_per_cycle(config), flits / share, flow);
  flow["reply"] = {{"flits", first.flits[1]}, {"outstanding", 65'535}};
  return flow;
}

std::vector<std::uint32_t> vc_list(VcMask range) {
  return id_range(lowest_bit(range), highest_bit(range) + 1);
}

BookSimTraffic import_reads_and_writes(const BookSimConfig& config, const BookSimNetwork& network) {
  const std::vector<Transaction> kinds = read_transactions(config, network);
  const bool alike = kinds.front().flits[1] == kinds.back().flits[1] && kinds.front().vcs == kinds.back().vcs;
  if (!alike && config.call("injection_process").name == "on_off") {
    config.refuse(
        "injection_process",
        "reads and writes with different replies or VCs become two flows, which cannot share bursts");
  }
  const std::vector<VcMask> halves = divide_vcs(bit_range(0, config.vcs()), 2);
  const bool needs_classes =
      halves[0] == halves[1] || std::ranges::any_of(kinds, [&](const Transaction& each) {
        return !std::ranges::equal(each.vcs, halves);
      });

  BookSimTraffic traffic{.router_keys = {{"injection", "by_packet"}}};
  std::vector<VcMask> sets;
  for (const Transaction& each : std::span(kinds).first(alike ? 1 : kinds.size())) {
    const std::string name = alike && kinds.size() > 1 ? "reads_and_writes" : each.name;
    Json flow{{"name", name}};
    if (needs_classes) {
      flow["class"] = name;
      traffic.router_keys["classes"].push_back(
          {{"name", name}, {"vcs", vc_list(each.vcs[0])}, {"reply_vcs", vc_list(each.vcs[1])}});
    }
    flow.update(request_flow(config, network, alike ? std::span(kinds) : std::span(&each, 1)));
    traffic.section["flows"].push_back(std::move(flow));
    sets.insert(sets.end(), each.vcs.begin(), each.vcs.end());
  }
  traffic.may_deadlock = network.splits_vcs && VcMap(sets, 2).mixes_classes();
  if (traffic.may_deadlock)
    config.note("use_read_write",
                "this routing splits ranges of VCs that overlap in part, so as in BookSim it may deadlock");
  return traffic;
}

}  // namespace

BookSimTraffic import_traffic(const BookSimConfig& config, const BookSimNetwork& network) {
  const auto classes = static_cast<std::size_t>(config.classes());
  for (const char* setting :
       {"traffic", "packet_size", "packet_size_rate", "injection_rate", "injection_process"}) {
    if (config.items(setting).size() <= classes) continue;
    config.note(
        setting,
        fmt::format("these are one for each class, and with classes = {} BookSim uses only the first{}",
                    classes, classes == 1 ? "" : fmt::format(" {}", classes)));
  }
  for (std::size_t index = 0; index < classes; ++index) {
    if (!config.of_class(index).flag("use_read_write")) continue;
    if (classes == 1) return import_reads_and_writes(config, network);
    config.refuse("use_read_write", "reads and writes can be imported only with classes = 1");
  }
  return import_classes(config, network, classes);
}

}  // namespace flitwave
