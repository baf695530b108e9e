#include "flitwave/tb/cost/cost.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "flitwave/tb/cost/activity.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

constexpr std::array kBlocks{"input_buffers",    "routing_unit", "congestion_meter", "vc_allocator",
                             "switch_allocator", "crossbar",     "credit_counters"};

constexpr const char* kLeftOut =
    "placement, wires, links, the clock tree, glitches, the source of random draws, and SRAM macros: buffers "
    "are flip-flops";

Json areas(const Netlist& netlist) {
  Json json{{"total", 0}};
  for (const char* block : kBlocks) json[block] = 0.0;
  double total = 0;
  for (const auto& [block, area] : netlist.area_by_block) {
    json[block] = area;
    total += area;
  }
  json["total"] = total;
  return json;
}

std::string energy_text(const Json& cost) {
  if (cost["energy_pj_per_flit"].is_null())
    return fmt::format(
        "Energy      not known, as {}\n",
        cost["status"] == "ok" ? "no flit moved" : "the run ended in " + cost["status"].get<std::string>());
  const Json& sample = cost["sample"];
  return fmt::format(
      "Energy      {:.4g} pJ per flit through a router, of which {:.4g} is the clock's\n"
      "            from {} in {} of {}\nPower       {:.4g} mW per router at that clock\n",
      cost["energy_pj_per_flit"].get<double>(), cost["clock_pj_per_flit"].get<double>(),
      counted(sample["flit_hops"], "flit hop"), counted(sample["cycles"], "cycle"),
      counted(sample["routers"], "router"), cost["dynamic_mw"].get<double>());
}

}  // namespace

Json router_cost(const Scenario& scenario, const Liberty& liberty) {
  const RtlDesign design(scenario);
  const Synthesis synthesis = synthesize(design, liberty);
  const Netlist netlist(synthesis, liberty);
  const Energy energy = measure_energy(design, netlist, Simulation::elaborate(scenario));
  if (stop_requested()) throw Interrupted("interrupted before the energy was known");

  const double total_pj = energy.clock_pj + energy.logic_pj;
  const auto per = [&](double pj, double count) { return energy.flit_hops == 0 ? Json() : Json(pj / count); };
  const auto hops = static_cast<double>(energy.flit_hops);
  const double router_ns =
      static_cast<double>(energy.routers) * static_cast<double>(energy.cycles) * synthesis.period_ns;
  return {
      {"status", name_of(kStatuses, energy.status)},
      {"library", printable(liberty.name())},
      {"cells", netlist.cells.size()},
      {"area_um2", areas(netlist)},
      {"period_ns", std::round(1e3 * synthesis.period_ns) / 1e3},
      {"critical_path", fmt::format("{}", fmt::join(synthesis.critical_path, " -> "))},
      {"energy_pj_per_flit", per(total_pj, hops)},
      {"clock_pj_per_flit", per(energy.clock_pj, hops)},
      {"dynamic_mw", per(total_pj, router_ns)},
      {"leakage_mw", netlist.leakage_mw},
      {"sample", {{"routers", energy.routers}, {"cycles", energy.cycles}, {"flit_hops", energy.flit_hops}}},
      {"left_out", kLeftOut}};
}

std::string cost_text(const Json& cost) {
  const double total = cost["area_um2"]["total"];
  std::string text = fmt::format("Library     {}\nArea        {} um2 per router, in {}\n",
                                 cost["library"].get<std::string>(), grouped(std::llround(total)),
                                 counted(cost["cells"], "cell"));
  for (const char* block : kBlocks) {
    if (const double area = cost["area_um2"][block]; area > 0)
      text += fmt::format("            {:<17}{:>11} {:5.1f}%\n", block, grouped(std::llround(area)),
                          100 * area / total);
  }
  const double period = cost["period_ns"];
  return text +
         fmt::format(
             "Period      {:.3g} ns ({:.0f} MHz), through {}\n{}Leakage     {:.3g} mW\nLeft out    {}\n",
             period, 1e3 / period, cost["critical_path"].get<std::string>(), energy_text(cost),
             cost["leakage_mw"].get<double>(), kLeftOut);
}

}  // namespace flitwave
