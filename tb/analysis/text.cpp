// An analysis as text for a terminal.
#include "flitwave/tb/io/text.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "flitwave/tb/analysis/analysis.hpp"
#include "flitwave/tb/analysis/buffer_depths.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kShownLimits = 4;

std::string line(std::string_view label, std::string_view text) {
  return fmt::format("{:<19}{}\n", label, text);
}

std::uint64_t count(const Json& object, const char* key) { return object.at(key).get<std::uint64_t>(); }

std::string figure(const Json& value) {
  return value.is_null() ? "not computed" : fmt::format("{:.6g}", value.get<double>());
}

/// Rising numbers, with runs shortened: "0-3,6".
std::string ranges(const Json& numbers) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last].get<unsigned>() + 1) ++last;
    text += fmt::format("{}{}", first == 0 ? "" : ",", numbers[first].dump());
    if (last > first) text += fmt::format("-{}", numbers[last].dump());
  }
  return text;
}

std::string link_text(const Json& link) {
  return fmt::format("router {} port {} -> router {}", count(link, "router"), count(link, "port"),
                     count(link, "next"));
}

std::string limit_text(const Json& limit) {
  const auto kind = limit.at("kind").get<std::string>();
  const std::string rate =
      limit.contains("rate") ? fmt::format(", which takes {} flits per cycle", figure(limit.at("rate"))) : "";
  if (kind == "link") return link_text(limit) + rate;
  if (kind == "all_links") return "all links together";
  if (kind == "dimension") return fmt::format("the links of dimension {}", count(limit, "dimension"));
  if (kind == "ejection" && !rate.empty())
    return fmt::format("the receiver of terminal {}{}", count(limit, "terminal"), rate);
  if (kind != "cut") return fmt::format("the {} link of terminal {}{}", kind, count(limit, "terminal"), rate);
  return fmt::format("the cut around coordinates {} to {} of dimension {}", count(limit, "first"),
                     count(limit, "last"), count(limit, "dimension"));
}

std::string bottlenecks_text(const Json& bottlenecks) {
  const Json& list = bottlenecks.at("list");
  const std::size_t shown = std::min(kShownLimits, list.size());
  std::string text =
      line("Bottlenecks", fmt::format("{}, at {} times a terminal's mean load on each link",
                                      count(bottlenecks, "count"), figure(bottlenecks.at("load"))));
  for (std::size_t index = 0; index < shown; ++index) text += line("", "  " + limit_text(list[index]));
  const std::uint64_t more = count(bottlenecks, "count") - shown;
  return more == 0 ? text : text + line("", fmt::format("  and {} more", more));
}

std::string bounds_text(const Json& analysis) {
  if (analysis.at("ideal_throughput").is_null())
    return line("Zero-load latency", "not computed") + line("Ideal throughput", "not computed");
  const auto in_real_units = [&](const char* key, std::string_view unit) {
    return analysis.contains("physical") ? fmt::format(", or {} {}", figure(analysis["physical"][key]), unit)
                                         : "";
  };
  std::string text = line("Zero-load latency", figure(analysis.at("zero_load_latency")) + " cycles" +
                                                   in_real_units("zero_load_latency_ns", "ns"));
  text += line("Ideal throughput", figure(analysis.at("ideal_throughput")) + " flits per terminal per cycle" +
                                       in_real_units("ideal_throughput_gbps", "Gb/s"));
  if (analysis.at("throughput_bound") == "any_routing") {
    text += line("", "an upper bound that no routing can beat, since this one is adaptive");
    text +=
        line("", fmt::format("minimal routing: {}; Valiant: {}", figure(analysis.at("minimal_throughput")),
                             figure(analysis.at("valiant_throughput"))));
  }
  return text + bottlenecks_text(analysis.at("bottlenecks"));
}

/// Such as "0-1, 2-3 and 5 more".
template <class TextOf>
std::string first_few(const Json& list, std::uint64_t all, TextOf text_of) {
  constexpr std::size_t kShown = 8;
  std::string text;
  for (std::size_t at = 0; at < std::min(kShown, list.size()); ++at)
    text += (at == 0 ? "" : ", ") + text_of(list[at]);
  return all <= kShown ? text : fmt::format("{} and {} more", text, all - kShown);
}

std::string faults_text(const Json& analysis) {
  if (!analysis.contains("faults")) return "";
  const auto joined_by = [](const char* joint) {
    return [joint](const Json& pair) { return pair[0].dump() + joint + pair[1].dump(); };
  };
  std::string text;
  if (const Json& links = analysis.at("faults").at("links"); !links.empty())
    text += line("Dead links", first_few(links, links.size(), joined_by("-")));
  if (const Json& routers = analysis.at("faults").at("routers"); !routers.empty())
    text +=
        line("Dead routers", first_few(routers, routers.size(), [](const Json& id) { return id.dump(); }));
  if (analysis.at("faults").at("reroute") == false)
    return text + line("", "routing does not know of them, and loses the packets that meet them");
  const Json& cut_off = analysis.at("cut_off");
  if (count(cut_off, "pairs") == 0) return text + line("Cut off", "no pair of terminals");
  text += line("Cut off", fmt::format("{} of terminals, {:.3g}% of all",
                                      counted(count(cut_off, "pairs"), "ordered pair"),
                                      100 * cut_off.at("share").get<double>()));
  return text + line("", "  " + first_few(cut_off.at("list"), count(cut_off, "pairs"), joined_by(" -> ")));
}

std::string verdict_text(const Json& analysis) {
  if (analysis.at("deadlock_free").is_null()) return line("Deadlock", "not computed");
  if (analysis.at("bufferless").get<bool>())
    return line("Deadlock", "free: no flit waits in a deflection switch");
  if (analysis.at("deadlock_free").get<bool>())
    return line("Deadlock",
                analysis.at("escape_vcs") == 0
                    ? "free: the channel-dependency graph has no cycle"
                    : "free: any packet can take the escape VCs, whose dependency graph has no cycle");
  std::string text =
      line("Deadlock", "POSSIBLE: each link can wait for the next, and the last for the first");
  for (const Json& held : analysis.at("dependency_cycle")) {
    text += line("", fmt::format("  {}, VC {} (class {})", link_text(held), ranges(held.at("vcs")),
                                 ranges(held.at("classes"))));
  }
  return text;
}

std::string routes_text(const Json& routes) {
  constexpr std::string_view kRow = "{:>11}  {:>7}  {:>6}  {:>7}  {:>6}  {:>11}{}\n";
  std::string text = fmt::format("\nRoutes from router {}\n", count(routes, "router"));
  text += fmt::format(kRow, "destination", "port", "next", "classes", "hops", "propagation", "");
  for (const Json& row : routes.at("destinations")) {
    for (const Json& route : row.at("routes")) {
      std::string ports = route.at("port").dump();
      if (count(route, "links") > 1)
        ports += fmt::format("-{}", count(route, "port") + count(route, "links") - 1);
      text += fmt::format(kRow, count(row, "destination"), ports, count(route, "next"),
                          ranges(route.at("classes")), count(route, "hops"), count(route, "propagation"),
                          route.at("detour").get<bool>() ? "  detour" : "");
    }
  }
  return text;
}

}  // namespace

std::string analysis_text(const Json& analysis) {
  std::string text = line("Fabric", analysis.at("topology").get<std::string>());
  text += line("Size",
               fmt::format("{}, {}, {}, diameter {}", counted(count(analysis, "routers"), "router"),
                           counted(count(analysis, "terminals"), "terminal"),
                           counted(count(analysis, "links"), "one-way link"), count(analysis, "diameter")));
  text +=
      line("Hardware",
           fmt::format("{} in {}, {}{}", counted(count(analysis, "buffer_bits"), "buffer bit"),
                       counted(count(analysis, "queues"), "queue"),
                       counted(count(analysis, "crosspoints"), "crosspoint"),
                       analysis["speedup"] == 1 ? "" : " at a speed-up of " + figure(analysis["speedup"])));
  text += line("Buffers", buffer_depths_text(analysis["buffer_flits"]));
  text += faults_text(analysis) + bounds_text(analysis);
  text += line(
      "VCs", fmt::format("{}; the routing needs {}", count(analysis, "vcs"), count(analysis, "vcs_needed")));
  text += verdict_text(analysis);
  for (const Json& skipped : analysis.at("skipped")) {
    text += line("Skipped", skipped.at("what").get<std::string>());
    text += line("", "  " + skipped.at("why").get<std::string>());
  }
  if (analysis.contains("routes") && !analysis.at("routes").is_null())
    text += routes_text(analysis.at("routes"));
  return text;
}

}  // namespace flitwave
