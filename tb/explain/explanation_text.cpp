#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/tb/explain/explanation.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

std::string cell(const Json& json) { return json.is_null() ? "-" : json_line(json); }

/// One phrase per cause, such as "12 no_vc, to packets 7 (9), 8 (3)".
std::vector<std::string> loss_phrases(const Json& losses) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> phrases;
  for (const auto& [name, cause] : kCauses) {
    Cycle total = 0;
    std::multimap<Cycle, PacketId, std::greater<>> blockers;
    for (const Json& loss : losses) {
      if (loss["cause"] != name) continue;
      total += loss["cycles"].get<Cycle>();
      if (!loss["packet"].is_null())
        blockers.emplace(loss["cycles"].get<Cycle>(), loss["packet"].get<PacketId>());
    }
    std::vector<std::string> named;
    for (const auto& [cycles, packet] : blockers) {
      if (named.size() < kMostNamed)
        named.push_back(cycles == total ? std::to_string(packet) : fmt::format("{} ({})", packet, cycles));
    }
    if (blockers.size() > kMostNamed) named.push_back(fmt::format("{} more", blockers.size() - kMostNamed));
    const std::string to =
        named.empty() ? ""
                      : fmt::format(", to packet{} {}", named.size() == 1 ? "" : "s", fmt::join(named, ", "));
    if (total > 0) phrases.push_back(fmt::format("{} {}{}", total, name, to));
  }
  return phrases;
}

/// The width of the columns of cycles, which fits the largest number in them.
std::size_t cycle_width(const Json& explanation) {
  std::size_t width = std::string_view("Arrives").size();
  for (const char* key : {"at", "injected"}) width = std::max(width, cell(explanation[key]).size());
  for (const Json& hop : explanation["hops"])
    width = std::max({width, cell(hop["arrival"]).size(), cell(hop["departure"]).size()});
  return width;
}

std::string table_row(std::size_t width, std::string_view place, std::string_view in, std::string_view out,
                      const Json& arrival, const Json& departure, const Json& losses) {
  const std::string start = fmt::format("{:<14} {:<7}{:<7} {:>{}} {:>{}}  ", place, in, out, cell(arrival),
                                        width, cell(departure), width);
  const std::string row =
      fmt::format("{}{}", start, fmt::join(loss_phrases(losses), fmt::format("\n{:{}}", "", start.size())));
  return fmt::format("{}\n", row.substr(0, row.find_last_not_of(' ') + 1));
}

std::string hops_table(const Json& explanation) {
  const bool followed = explanation.contains("followed_flit");
  const auto place = [&](const Json& port, const Json& vc) {
    return followed ? cell(port) : fmt::format("{}.{}", cell(port), cell(vc));
  };
  const std::size_t width = cycle_width(explanation);
  std::string text =
      fmt::format("{:<14} {:<7}{:<7} {:>{}} {:>{}}  {}\n",
                  followed ? fmt::format("Flit {} at", cell(explanation["followed_flit"])) : "The head at",
                  "In", "Out", "Arrives", width, "Leaves", width, "Cycles lost");
  text += table_row(width, fmt::format("terminal {}", cell(explanation["from"])), "", "", explanation["at"],
                    explanation["injected"], explanation["lost_at_source"]);
  for (const Json& hop : explanation["hops"]) {
    text += table_row(width, fmt::format("router {}", cell(hop["router"])), place(hop["port"], hop["vc"]),
                      place(hop["output"], hop["output_vc"]), hop["arrival"], hop["departure"], hop["lost"]);
    if (!hop.contains("output_queue")) continue;
    const Json& queue = hop["output_queue"];
    text += table_row(width, "  output queue", "", "", queue["arrival"], queue["departure"], queue["lost"]);
  }
  if (followed)
    return text + "Each flit goes its own way; this is the last to arrive. In and Out are ports.\n";
  return text +
         "In and Out are port.VC. A flit leaves in the cycle in which it wins the switch or the link.\n"
         "Cycles lost include the stalls of later flits that delayed the tail.\n";
}

std::string decision_table(const Json& hop) {
  std::string text =
      fmt::format("\nThe choice at router {}\n  {:<22}{:>5}{:>12}{:>6}{:>7}{:>9}\n", cell(hop["router"]),
                  "Route", "Port", "Congestion", "Hops", "Delay", "Weight");
  const auto decimals = [&](const char* key) {
    const Json& candidates = hop["candidates"];
    const auto is_whole = [&](const Json& each) { return std::fmod(each[key].get<double>(), 1) == 0; };
    return std::all_of(candidates.begin(), candidates.end(), is_whole) ? 0 : 2;
  };
  const int congestion_decimals = decimals("congestion");
  const int weight_decimals = decimals("weight");
  for (const Json& each : hop["candidates"]) {
    const std::string route =
        !each["intermediate"].is_null()
            ? fmt::format("detour via {}", cell(each["intermediate"]))
            : fmt::format("{} to {}", each["detour"] == true ? "detour" : "minimal", cell(each["next"]));
    text += fmt::format("  {:<22}{:>5} {:>11.{}f} {:>5} {:>6} {:>8.{}f}{}\n", route, cell(each["port"]),
                        each["congestion"].get<double>(), congestion_decimals, cell(each["hops"]),
                        cell(each["delay"]), each["weight"].get<double>(), weight_decimals,
                        each["chosen"] == true ? "  <- chosen" : "");
  }
  return text;
}

std::string breakdown_lines(const Json& breakdown) {
  std::string text;
  for (const bool lost : {false, true}) {
    Cycle total = 0;
    std::vector<std::string> parts;
    for (const auto& [name, cause] : kCauses) {
      const Cycle cycles = breakdown[std::string(name)].get<Cycle>();
      if (is_loss(cause) != lost || cycles == 0) continue;
      total += cycles;
      parts.push_back(fmt::format("{} {}", cycles, name));
    }
    text += fmt::format("{:<12}{}{}{}\n", lost ? "Lost" : "Unavoidable", counted(total, "cycle"),
                        parts.empty() ? "" : ": ", fmt::join(parts, ", "));
  }
  return text;
}

/// Such as " of flow video in class bulk". The flows of a trace are its classes, and are named once.
std::string belonging(const Json& explanation) {
  const std::string flow = explanation.value("flow", "");
  const std::string traffic_class = explanation.value("class", "");
  if (traffic_class.empty()) return flow.empty() ? "" : " of flow " + flow;
  if (flow.empty() || flow == traffic_class) return " of class " + traffic_class;
  return fmt::format(" of flow {} in class {}", flow, traffic_class);
}

}  // namespace

std::string explanation_text(const Json& explanation) {
  const auto field = [&](const char* key) { return cell(explanation[key]); };
  std::string text = fmt::format("Packet {}: {}{} from terminal {} to {}, created in cycle {}.\n",
                                 field("packet"), counted(explanation["flits"].get<std::uint64_t>(), "flit"),
                                 belonging(explanation), field("from"), field("to"), field("at"));
  text += explanation.contains("lost")
              ? fmt::format("It was lost on a dead link in cycle {}.\n", field("lost"))
          : explanation["delivered"].is_null()
              ? "It was still on its way when the run ended.\n"
              : fmt::format("Its tail arrived in cycle {}: a latency of {} cycles{}.\n", field("delivered"),
                            field("latency"),
                            explanation.contains("latency_ns")
                                ? fmt::format(", or {:g} ns", explanation["latency_ns"].get<double>())
                                : "");
  text += fmt::format("\n{}\n{}", breakdown_lines(explanation["breakdown"]), hops_table(explanation));
  for (const Json& hop : explanation["hops"]) {
    if (hop.contains("candidates")) text += decision_table(hop);
  }
  return text;
}

}  // namespace flitwave
