#include "flitwave/tb/sim/summary.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "flitwave/tb/analysis/buffer_depths.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/sim/step_run.hpp"

namespace flitwave {
namespace {

double number(const Json& json) { return json.get<double>(); }
std::uint64_t whole(const Json& json) { return json.get<std::uint64_t>(); }

std::string row(std::string_view label, std::string_view text) {
  return fmt::format("{:<12}{}\n", label, text);
}

std::string fabric_text(const Scenario& scenario) {
  const Topology& topology = scenario.topology();
  const RouterParams& router = scenario.fabric.router;
  if (router.traits().deflects)
    return fmt::format("{}, {}, deflection switches", topology.description(),
                       counted(topology.terminals(), "terminal"));
  std::string extras;
  if (router.queueing != Queueing::input)
    extras += fmt::format(", {} queueing", name_of(kQueueings, router.queueing));
  if (router.speedup != 1) extras += fmt::format(" at a speed-up of {:g}", router.speedup);
  if (!router.classes.empty())
    extras +=
        fmt::format(", {} traffic class{}", router.classes.size(), router.classes.size() == 1 ? "" : "es");
  return fmt::format("{}, {}, {}{}, {} routing{}", topology.description(),
                     counted(topology.terminals(), "terminal"), counted(router.vcs, "VC"),
                     router.buffer_flits ? " of " + counted(*router.buffer_flits, "flit") : "",
                     json_word(scenario.resolved["routing"]["algorithm"]), extras);
}

std::string traffic_text(const Json& traffic, const Scale& scale) {
  if (traffic.contains("collective"))
    return json_word(traffic["collective"]) +
           (traffic.contains("algorithm") ? ", " + json_word(traffic["algorithm"]) : "");
  if (traffic.contains("job")) return fmt::format("the job {}", excerpt(json_word(traffic["job"])));
  if (traffic.contains("trace")) return fmt::format("the trace {}", excerpt(json_word(traffic["trace"])));
  if (traffic.contains("packets")) return counted(traffic["packets"].size(), "directed packet");
  if (traffic.contains("flows")) return counted(traffic["flows"].size(), "flow");
  const std::string amount = !traffic.contains("load")
                                 ? counted(whole(traffic["packets_per_terminal"]), "packet") + " per terminal"
                             : scale.real ? fmt::format("load {:.4g} ({:.4g} Gb/s)", number(traffic["load"]),
                                                        number(traffic["load"]) * scale.line_gbps)
                                          : fmt::format("load {}", number(traffic["load"]));
  const bool in_bytes = traffic.contains("packet_bytes");
  return fmt::format("{}, {}, {}-{} packets{}{}", json_word(traffic["pattern"]), amount,
                     json_word(traffic[in_bytes ? "packet_bytes" : "packet_flits"]),
                     in_bytes ? "byte" : "flit", traffic.contains("burst") ? ", in bursts" : "",
                     traffic.contains("reply") ? ", with replies" : "");
}

std::string status_text(const Json& results) {
  const std::string status = json_word(results["status"]);
  if (results.value("reason", Json()).is_string()) {
    const bool is_long = results["held_back_by"].is_string();
    return fmt::format(
        "{}: {}", status,
        is_long ? fmt::format("{}", fmt::join(split(json_word(results["reason"]), ';'), ";\n           "))
                : json_word(results["reason"]));
  }
  return status == "interrupted" ? "interrupted: these are the results so far" : status;
}

std::string latency_text(const Json& latency) {
  if (latency["mean"].is_null()) return "no sample";
  return fmt::format("mean {:.2f}{} cycles; min {}, median {}, p99 {}, max {}", number(latency["mean"]),
                     latency["ci95"].is_null() ? "" : fmt::format(" +/- {:.2f}", number(latency["ci95"])),
                     whole(latency["min"]), whole(latency["p50"]), whole(latency["p99"]),
                     whole(latency["max"]));
}

/// The latency or round trip of some traffic, and under it the same in ns if the units are real.
std::string latency_rows(std::string_view label, const Json& traffic, const std::string& key,
                         const Scale& scale, std::string_view lead = "") {
  const std::string in_cycles = std::string(lead) + latency_text(traffic[key]);
  const Json& ns = traffic["physical"][key + "_ns"];
  if (!scale.real || ns["mean"].is_null()) return row(label, in_cycles);
  return row(label, fmt::format("{}mean {:.1f}{} ns; min {:.1f}, median {:.1f}, p99 {:.1f}, max {:.1f}", lead,
                                number(ns["mean"]),
                                ns["ci95"].is_null() ? "" : fmt::format(" +/- {:.1f}", number(ns["ci95"])),
                                number(ns["min"]), number(ns["p50"]), number(ns["p99"]), number(ns["max"]))) +
         row("", in_cycles);
}

/// Such as " (64 ns)", if the units are real.
std::string in_real_units(const Scale& scale, const Json& figure, std::string_view unit) {
  if (!scale.real) return "";
  return number(figure) < 1e6 - 1 ? fmt::format(" ({:.6g} {})", number(figure), unit)
                                  : fmt::format(" ({} {})", grouped(std::llround(number(figure))), unit);
}

std::string window_text(const Json& window) {
  return fmt::format("{} measured, after a warm-up of {}",
                     counted(whole(window["to"]) - whole(window["from"]), "cycle"),
                     grouped(whole(window["from"])));
}

std::string throughput_rows(std::string_view label, const Json& traffic, const Scale& scale) {
  const std::string in_flits =
      fmt::format("{:.4f} accepted of {:.4f} offered, in flits per terminal per cycle",
                  number(traffic["throughput"]["accepted"]), number(traffic["throughput"]["offered"]));
  if (!scale.real) return row(label, in_flits);
  const Json& gbps = traffic["physical"]["throughput_gbps"];
  return row(label, fmt::format("{:.4g} accepted of {:.4g} offered, in Gb/s per terminal",
                                number(gbps["accepted"]), number(gbps["offered"]))) +
         row("", in_flits);
}

std::string bounds_rows(const Json& results, bool finite, const Scale& scale) {
  const Json& bounds = results["bounds"];
  const Json& physical = results["physical"];
  std::vector<std::string> parts;
  if (!bounds["zero_load_latency"].is_null())
    parts.push_back(fmt::format("zero-load latency {:.2f} cycles{}", number(bounds["zero_load_latency"]),
                                in_real_units(scale, physical["zero_load_latency_ns"], "ns")));
  if (!bounds["ideal_throughput"].is_null() && !finite)
    parts.push_back(fmt::format("ideal throughput {:.4g}{}", number(bounds["ideal_throughput"]),
                                in_real_units(scale, physical["ideal_throughput_gbps"], "Gb/s")));
  return parts.empty() ? "" : row("Bounds", fmt::format("{}", fmt::join(parts, ", ")));
}

std::string hops_rows(const Json& results) {
  if (results["hops"]["mean"].is_null()) return "";
  std::string text = fmt::format("mean {:.2f}", number(results["hops"]["mean"]));
  if (const Json& detours = results["detours"]; number(detours["fraction"]) > 0) {
    const double extra = number(detours["extra_propagation"]);
    text += fmt::format("; {:.1f}% of packets detoured, {} {:.1f} cycles of link delay each",
                        100 * number(detours["fraction"]), extra < 0 ? "saving" : "adding", std::abs(extra));
  }
  return row("Hops", text);
}

std::string links_row(std::span<const LinkStats> links, const Json& window) {
  const LinkStats* const busiest = busiest_of(links);
  if (busiest == nullptr) return "";
  const double percent_per_cycle = 100 / std::max(number(window["to"]) - number(window["from"]), 1.0);
  double busy_cycles = 0;
  for (const LinkStats& link : links) busy_cycles += link.busy_cycles();
  return row("Links",
             fmt::format("{:.1f}% busy on average; the busiest, router {} to {}, {:.1f}%",
                         busy_cycles * percent_per_cycle / static_cast<double>(links.size()),
                         busiest->from.router, busiest->to, busiest->busy_cycles() * percent_per_cycle));
}

std::string hardware_rows(const Json& results) {
  if (results.contains("deflection")) {
    const Json& deflection = results["deflection"];
    return row("Deflected", fmt::format("{:.1f}% of hops; a terminal held up to {} to reassemble",
                                        100 * number(deflection["fraction"]),
                                        counted(whole(deflection["reassembly_flits"]), "flit")));
  }
  const Json& stalls = results["stalls"];
  return row("Buffers", buffer_depths_text(results["buffer_flits"])) +
         row("Stalls", fmt::format("{} with no VC, {} with no credit, {} lost the switch{}",
                                   counted(whole(stalls["no_vc"]), "cycle"),
                                   grouped(whole(stalls["no_credit"])), grouped(whole(stalls["lost_switch"])),
                                   stalls["link_busy"] == 0 ? ""
                                                            : ", " + grouped(whole(stalls["link_busy"])) +
                                                                  " found the link busy"));
}

std::string job_rows(const Json& results) {
  if (!results.contains("job")) return "";
  const Json& job = results["job"];
  std::string text = row(
      "Job", fmt::format("{} sent {}, with {} in all", counted(whole(job["ranks"]), "rank"),
                         counted(whole(job["messages"]), "message"), counted(whole(job["bytes"]), "byte")));
  if (!job.value("bus_gbps", Json()).is_null()) {
    text += row("Bandwidth", fmt::format("{:.4g} Gb/s of algorithm, {:.4g} Gb/s of bus",
                                         number(job["algorithm_gbps"]), number(job["bus_gbps"])));
  }
  if (results["makespan"].is_null() || results["makespan"] == 0) return text;
  std::vector<std::string> parts;
  for (const auto& [name, cycles] : job["critical_path"].items())
    parts.push_back(fmt::format("{:.1f}% {}", 100 * number(cycles) / number(results["makespan"]), name));
  return text + row("Critical", fmt::format("the longest chain is {}", fmt::join(parts, ", ")));
}

std::string collective_rows(const Json& results) {
  if (!results.contains("collective")) return "";
  std::vector<std::string> parts;
  for (const auto& [name, value] : results["collective"].items())
    parts.push_back(fmt::format("{} {}", name, value.is_null() ? "-" : json_word(value)));
  return row("Collective", fmt::format("{}", fmt::join(parts, ", ")));
}

std::string flow_rows(const Json& results, const Scale& scale) {
  std::string text;
  if (!results.contains("flows")) return text;
  for (const auto& [name, flow] : results["flows"].items()) {
    text += fmt::format("\nFlow {}\n", name) + latency_rows("  Latency", flow, "latency", scale);
    if (flow.contains("round_trip"))
      text += latency_rows("  Replies", flow, "round_trip", scale, "round trip ");
    text += throughput_rows("  Accepted", flow, scale);
  }
  return text;
}

std::string deadlock_text(const Json& deadlock) {
  if (deadlock["cycle"].empty())
    return fmt::format("Deadlock: nothing has moved since cycle {}.\n", whole(deadlock["since"]));
  std::string text = fmt::format(
      "Deadlock since about cycle {}, with {} stuck. Each of these waits for the next, and the last for the "
      "first:\n",
      whole(deadlock["since"]), counted(whole(deadlock["stuck_vcs"]), "VC"));
  for (const Json& waiter : deadlock["cycle"]) {
    text += fmt::format("  router {} port {} VC {}: packet {} needs a {} on output port {}\n",
                        whole(waiter["router"]), whole(waiter["port"]), whole(waiter["vc"]),
                        whole(waiter["packet"]), waiter["waits_for"] == "vc" ? "VC" : "credit",
                        whole(waiter["output"]));
  }
  return text;
}

std::string expected_row(const Json& verdicts) {
  const auto held = std::count_if(verdicts.begin(), verdicts.end(),
                                  [](const Json& verdict) { return verdict["held"] == true; });
  return verdicts.empty() ? "" : row("Expected", fmt::format("{} of {} held", held, verdicts.size()));
}

std::string step_model_text(const StepParams& params) {
  if (params.hot_potato) return "hot potato, nearest first";
  std::string text = fmt::format("{}-port, {} queues", params.single_port ? "single" : "multi",
                                 name_of(kStepPriorities, params.priority));
  if (params.queue_limit != kUnbounded) text += " of " + counted(params.queue_limit, "packet");
  if (params.router_limit != kUnbounded)
    text += ", " + counted(params.router_limit, "packet") + " to a router";
  return text;
}

}  // namespace

std::string failure_text(const Json& results) {
  std::string text;
  if (results.contains("deadlock")) text += deadlock_text(results["deadlock"]);
  if (results.contains("steps") && results["status"] == "deadlock")
    text += fmt::format("Deadlock: {}.\n", step_deadlock_text(results));
  if (results.contains("check")) {
    const Json& check = results["check"];
    text += fmt::format("Check {} failed at router {} port {} in cycle {}: {}.\n", json_word(check["name"]),
                        whole(check["router"]), whole(check["port"]), whole(check["cycle"]),
                        json_word(check["meaning"]));
  }
  if (results.contains("twin") && results["twin"].contains("difference")) {
    const Json& difference = results["twin"]["difference"];
    text += fmt::format("  {0} in the model: {1}\n  {0} in the RTL:   {2}\n", json_word(difference["signal"]),
                        json_word(difference["model"]), json_word(difference["rtl"]));
  }
  for (const Json& verdict : results["expectations"]) {
    if (verdict["held"] == true || results["status"] == "interrupted") continue;
    text += fmt::format("Expectation failed: {} is {}, expected {}\n", json_word(verdict["key"]),
                        json_word(verdict["actual"]), json_word(verdict["expected"]));
  }
  return text;
}

std::string steps_summary(const Scenario& scenario, const Json& results) {
  const Topology& topology = scenario.topology();
  const auto count = [&](const char* key, std::string_view noun) {
    return counted(whole(results[key]), noun);
  };
  const Json& packets = results["packets"];
  std::string text =
      row("Fabric", fmt::format("{}, {}, {} routing", topology.description(), count("terminals", "terminal"),
                                json_word(scenario.resolved["routing"]["algorithm"])));
  text += row("Model", step_model_text(scenario.steps)) + "\n" + row("Status", status_text(results));
  const Json& barrier = results["barrier_step"];
  text +=
      row("Steps", grouped(whole(results["steps"])) +
                       (barrier.is_null() ? "" : "; the barrier opened after " + grouped(whole(barrier))));
  text += row("Links", "the busiest carried " + count("max_link_load", "packet"));
  text += scenario.steps.hot_potato
              ? row("Deflected", count("deflected_hops", "hop"))
              : row("Queues", fmt::format("the longest held {}, and the fullest router {}",
                                          count("max_queue", "packet"), grouped(whole(results["max_held"]))));
  if (const Json& mean = results["hops"]["mean"]; !mean.is_null())
    text += row("Hops", fmt::format("mean {:.2f}, max {}", number(mean), whole(results["max_hops"])));
  if (packets["unroutable"] != 0)
    text += row("Unroutable", counted(whole(packets["unroutable"]), "packet") + " had no path");
  text += row("Run",
              fmt::format("{} of {} delivered; fingerprint {}", grouped(whole(packets["delivered"])),
                          counted(whole(packets["created"]), "packet"), json_word(results["fingerprint"])));
  const std::string failures = failure_text(results);
  return text + expected_row(results["expectations"]) + (failures.empty() ? "" : "\n") + failures;
}

std::string run_summary(const Scenario& scenario, const Json& results, std::span<const LinkStats> links) {
  const Scale& scale = scenario.scale;
  std::string text = row("Fabric", fabric_text(scenario));
  if (scale.real) {
    text += row("Clock", fmt::format("{:g} ns; a flit of {} in each cycle is {:g} Gb/s", scale.clock_ns(),
                                     counted(scenario.fabric.router.flit_bytes, "byte"), scale.line_gbps));
  }
  text += row("Traffic", traffic_text(scenario.resolved["traffic"], scale)) + "\n";
  text += row("Status", status_text(results));
  text += latency_rows("Latency", results, "latency", scale);
  if (results["status"] == "saturated") text += row("", "(it grows with the length of the run)");
  if (results.contains("round_trip")) text += latency_rows("Round trip", results, "round_trip", scale);
  text += results["makespan"].is_null()
              ? throughput_rows("Throughput", results, scale)
              : row("Makespan", counted(whole(results["makespan"]), "cycle") +
                                    in_real_units(scale, results["physical"]["makespan_ns"], "ns"));
  text += job_rows(results);
  text += bounds_rows(results, scenario.traffic.finite(), scale) + hops_rows(results);
  if (results["packets"]["created"] != 0)
    text += links_row(links, results["window"]) + hardware_rows(results);
  if (const std::uint64_t dropped = whole(results["packets"]["unroutable"]); dropped > 0)
    text +=
        row("Unroutable", counted(dropped, "measured packet") + " had no path, and never left the source");
  if (const std::uint64_t lost = whole(results["packets"]["lost"]); lost > 0)
    text += row("Lost", counted(lost, "measured packet") + " met a dead link");
  text += collective_rows(results);
  if (!scenario.traffic.finite()) text += row("Window", window_text(results["window"]));
  text +=
      row("Run", fmt::format("{} of {} delivered in {}; fingerprint {}",
                             grouped(whole(results["packets"]["delivered"])),
                             counted(whole(results["packets"]["created"]), "measured packet"),
                             counted(whole(results["cycles"]), "cycle"), json_word(results["fingerprint"])));
  if (results.contains("twin"))
    text += row("Twin", fmt::format("the RTL matched the model in {}",
                                    counted(whole(results["twin"]["flits_compared"]), "flit hop")));
  text += expected_row(results["expectations"]);
  const std::string failures = failure_text(results);
  return text + flow_rows(results, scale) + (failures.empty() ? "" : "\n") + failures;
}

}  // namespace flitwave
