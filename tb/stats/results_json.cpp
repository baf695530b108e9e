#include "flitwave/tb/stats/results_json.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "flitwave/tb/io/rounding.hpp"

namespace flitwave {
namespace {

constexpr unsigned kHistogramBins = 200;

template <class Numerator, class Denominator>
Json ratio(Numerator numerator, Denominator denominator, const Json& if_none = {}) {
  return denominator == 0 ? if_none : Json(static_cast<double>(numerator) / static_cast<double>(denominator));
}

/// Reserves room, because an object that grows copies all its values rather than moving them.
Json object_with_room(std::size_t keys) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(keys);
  return object;
}

/// One field of each row, as a list.
template <class Rows, class Field>
Json column(const Rows& rows, Field field) {
  Json::array_t values;
  values.reserve(rows.size());
  for (const auto& row : rows) values.emplace_back(std::invoke(field, row));
  return values;
}

Json latency_json(const LatencyStats& latency) {
  const bool any = latency.count() > 0;
  return {{"mean", any ? Json(latency.mean()) : Json()},
          {"ci95", or_null(latency.ci95())},
          {"min", any ? Json(latency.min()) : Json()},
          {"p50", any ? Json(latency.percentile(50)) : Json()},
          {"p99", any ? Json(latency.percentile(99)) : Json()},
          {"p999", any ? Json(latency.percentile(99.9)) : Json()},
          {"max", any ? Json(latency.max()) : Json()}};
}

Json traffic_json(const TrafficStats& stats, Cycle window) {
  const std::uint64_t delivered = stats.latency.count();
  const double source_cycles = static_cast<double>(stats.sources) * static_cast<double>(window);
  Json json{{"packets",
             {{"created", stats.created.packets},
              {"delivered", delivered},
              {"unroutable", stats.unroutable.packets},
              {"lost", stats.lost.packets}}},
            {"throughput",
             {{"offered", ratio(stats.created.flits, source_cycles, 0.0)},
              {"accepted", ratio(stats.accepted_flits, source_cycles, 0.0)}}},
            {"latency", latency_json(stats.latency)}};
  if (stats.round_trip) json["round_trip"] = latency_json(*stats.round_trip);
  json["hops"] = {{"mean", ratio(stats.hops, delivered)}};
  json["detours"] = {{"fraction", ratio(stats.detours, delivered, 0.0)},
                     {"extra_propagation", ratio(stats.extra_propagation, stats.detours, 0.0)}};
  return json;
}

/// The latencies and throughputs of some traffic again, in real units.
Json physical_json(const Json& traffic, const Scale& scale) {
  Json json{{"latency_ns", scaled(traffic["latency"], scale.clock_ns())},
            {"throughput_gbps", scaled(traffic["throughput"], scale.line_gbps)}};
  if (traffic.contains("round_trip")) json["round_trip_ns"] = scaled(traffic["round_trip"], scale.clock_ns());
  return json;
}

void add_physical(const Scale& scale, Json& json) {
  Json physical{{"clock_ns", scaled(1, scale.clock_ns())}, {"line_rate_gbps", scale.line_gbps}};
  physical.update(physical_json(json, scale));
  physical["makespan_ns"] = scaled(json["makespan"], scale.clock_ns());
  physical["zero_load_latency_ns"] = scaled(json["bounds"]["zero_load_latency"], scale.clock_ns());
  physical["ideal_throughput_gbps"] = scaled(json["bounds"]["ideal_throughput"], scale.line_gbps);
  json["physical"] = std::move(physical);
}

double per_cycle(auto count, Cycle window) {
  return static_cast<double>(count) / static_cast<double>(std::max<Cycle>(window, 1));
}

/// `use_of` gives a port's BufferUse.
Json occupancy_json(const auto& ports, auto use_of, Cycle window) {
  Cycle flit_cycles = 0;
  FlitCount peak = 0;
  for (const auto& port : ports) {
    const BufferUse& use = std::invoke(use_of, port);
    flit_cycles += use.flit_cycles;
    peak = std::max(peak, use.peak);
  }
  return {{"mean", ratio(per_cycle(flit_cycles, window), ports.size(), 0.0)}, {"max", peak}};
}

Json stalls_json(const std::vector<Stalls>& routers) {
  Stalls total;
  for (const Stalls& each : routers) {
    total = {total.no_vc + each.no_vc, total.no_credit + each.no_credit, total.lost_switch + each.lost_switch,
             total.link_busy + each.link_busy};
  }
  return {{"no_vc", total.no_vc},
          {"no_credit", total.no_credit},
          {"lost_switch", total.lost_switch},
          {"link_busy", total.link_busy}};
}

Json utilisation_json(const std::vector<LinkStats>& links, Cycle window) {
  std::uint64_t flits = 0;
  std::uint64_t busiest = 0;
  for (const LinkStats& link : links) {
    flits += link.flits;
    busiest = std::max(busiest, link.flits);
  }
  return {{"mean", ratio(per_cycle(flits, window), links.size(), 0.0)}, {"max", per_cycle(busiest, window)}};
}

void for_each_link_column(const Results& results, const std::function<void(const char*, Json)>& visit) {
  const auto give = [&](const char* name, auto field) { visit(name, column(results.hardware.links, field)); };
  const auto rounded = [&](auto count) {
    return std::round(per_cycle(count, results.window.cycles()) * 1e6) / 1e6;
  };
  give("from", [](const LinkStats& link) { return link.from.router; });
  give("port", [](const LinkStats& link) { return link.from.port; });
  give("to", &LinkStats::to);
  give("utilisation", [&](const LinkStats& link) { return rounded(link.flits); });
  give("occupancy", [&](const LinkStats& link) { return rounded(link.buffers.flit_cycles); });
  give("peak_occupancy", [](const LinkStats& link) { return link.buffers.peak; });
  give("rate", &LinkStats::rate);
  give("buffer_flits", &LinkStats::depth);
}

Json deflection_json(const HardwareStats& hardware) {
  std::uint64_t hops = 0;
  for (const LinkStats& link : hardware.links) hops += link.flits;
  return {{"count", hardware.deflections},
          {"fraction", ratio(hardware.deflections, hops, 0.0)},
          {"reassembly_flits", hardware.reassembly_flits}};
}

Json deadlock_json(const Deadlock& deadlock) {
  const Json cycle = column(deadlock.cycle, [](const Waiter& waiter) {
    return Json{{"router", waiter.input.router},
                {"port", waiter.input.port},
                {"vc", waiter.vc},
                {"packet", waiter.packet},
                {"output", waiter.output},
                {"waits_for", waiter.output_vc ? "credit" : "vc"}};
  });
  return {{"since", deadlock.since}, {"stuck_vcs", deadlock.stuck_vcs}, {"cycle", cycle}};
}

Json failed_check_json(const FailedCheck& failed) {
  return {{"name", check_name(failed.check)},
          {"meaning", check_meaning(failed.check)},
          {"router", failed.at.router},
          {"port", failed.at.port},
          {"cycle", failed.cycle}};
}

Json twin_json(const TwinResults& twin) {
  Json json{{"flits_compared", twin.flits_compared}};
  if (const std::optional<TwinDifference>& found = twin.difference)
    json["difference"] = {{"signal", found->signal}, {"model", found->model}, {"rtl", found->rtl}};
  return json;
}

}  // namespace

std::string_view program_version() { return FLITWAVE_VERSION; }

Json result_header(const Json& scenario) {
  return {{"format", kResultsFormat}, {"version", program_version()}, {"scenario", scenario}};
}

Json scaled(const Json& figures, double factor) {
  if (figures.is_null()) return figures;
  // Twelve digits drop the noise of the arithmetic, so that 25 cycles of 2.56 ns read 64.
  if (figures.is_number()) return rounded_to(12, figures.get<double>() * factor);
  Json object = Json::object();
  for (const auto& [key, figure] : figures.items()) object[key] = scaled(figure, factor);
  return object;
}

Json results_json(const Results& results, const Json& scenario, const Scale& scale) {
  Json json = object_with_room(48);
  json.update(result_header(scenario));
  json["status"] = name_of(kStatuses, results.status);
  json["reason"] = or_null(results.reason);
  json["held_back_by"] = results.held_back_by ? Json(name_of(kHoldups, *results.held_back_by)) : Json();
  json["cycles"] = results.cycles;
  json["window"] = {{"from", results.window.from}, {"to", results.window.until}};
  json["flit_hops"] = results.flit_hops;
  json.update(traffic_json(results.all, results.window.cycles()));
  json["throughput"]["min_source"] = ratio(results.least_accepted_flits, results.window.cycles(), 0.0);
  json["makespan"] = or_null(results.makespan);
  json["slowest_packet"] = or_null(results.all.slowest);
  json["fingerprint"] = fmt::format("{:016x}", results.fingerprint);
  json["bounds"] = {{"zero_load_latency", or_null(results.analysis.zero_load_latency)},
                    {"ideal_throughput", or_null(results.analysis.ideal_throughput)}};
  add_physical(scale, json);
  for (const TrafficStats& flow : results.flows) {
    Json& figures = json["flows"][flow.name] = traffic_json(flow, results.window.cycles());
    figures["slowest_packet"] = or_null(flow.slowest);
    figures["physical"] = physical_json(figures, scale);
  }
  for (const auto& [name, value] : results.collective) json["collective"][std::string(name)] = or_null(value);
  if (results.job) add_job_json(*results.job, results.makespan, scale, json);
  if (results.hardware.deflects) json["deflection"] = deflection_json(results.hardware);
  if (results.deadlock) json["deadlock"] = deadlock_json(*results.deadlock);
  if (results.failed_check) json["check"] = failed_check_json(*results.failed_check);
  if (results.twin) json["twin"] = twin_json(*results.twin);

  const std::vector<Stalls>& stalls = results.hardware.stalls;
  json["stalls"] = stalls_json(stalls);
  json["buffer_flits"] = buffer_depths_json(results.hardware.depths);
  const Cycle window = results.window.cycles();
  if (results.hardware.has_output_queues)
    json["output_occupancy"] = occupancy_json(results.hardware.output_queues, std::identity(), window);
  json["utilisation"] = utilisation_json(results.hardware.links, window);
  json["occupancy"] = occupancy_json(results.hardware.links, &LinkStats::buffers, window);
  json["router_stalls"] = {{"no_vc", column(stalls, &Stalls::no_vc)},
                           {"no_credit", column(stalls, &Stalls::no_credit)},
                           {"lost_switch", column(stalls, &Stalls::lost_switch)},
                           {"link_busy", column(stalls, &Stalls::link_busy)}};
  const std::vector<LatencyStats::Bin> bins = results.all.latency.histogram(kHistogramBins);
  json["latency_histogram"] = {{"from", column(bins, &LatencyStats::Bin::from)},
                               {"packets", column(bins, &LatencyStats::Bin::count)}};
  return json;
}

Json links_json(const Results& results) {
  Json table = object_with_room(8);
  for_each_link_column(results, [&](const char* name, Json values) { table[name] = std::move(values); });
  return table;
}

void write_results(const Json& json, const Results& results, const WriteText& write) {
  const std::string text = json_text(json);
  // The object is left open, for the table to be its last member.
  write(std::string_view(text).substr(0, text.rfind("\n}")));
  std::string_view lead = ",\n  \"links\": {";
  for_each_link_column(results, [&](const char* name, const Json& values) {
    write(fmt::format("{}\n    \"{}\": ", std::exchange(lead, ","), name));
    write(json_line(values));
  });
  write("\n  }\n}\n");
}

std::string results_text(const Json& json, const Results& results) {
  std::string text;
  write_results(json, results, [&](std::string_view part) { text += part; });
  return text;
}

Json step_figures(const StepResults& results, TerminalId terminals) {
  return {{"steps", results.steps},
          {"max_link_load", results.max_link_load},
          {"max_queue", results.max_queue},
          {"max_held", results.max_held},
          {"max_hops", results.max_hops},
          {"deflected_hops", results.deflections},
          {"barrier_step", or_null(results.barrier_step)},
          {"terminals", terminals}};
}

Json step_results_json(const StepResults& results, TerminalId terminals, const Json& scenario) {
  const Status status = results.end == StepResults::End::deadlock  ? Status::deadlock
                        : results.end == StepResults::End::stopped ? Status::interrupted
                                                                   : Status::ok;
  Json json = result_header(scenario);
  json["status"] = name_of(kStatuses, status);
  json.update(step_figures(results, terminals));
  json["packets"] = {
      {"created", results.created}, {"delivered", results.delivered}, {"unroutable", results.unroutable}};
  json["hops"]["mean"] = ratio(results.hops, results.delivered);
  json["fingerprint"] = fmt::format("{:016x}", results.fingerprint);
  return json;
}

}  // namespace flitwave
