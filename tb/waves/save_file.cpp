#include "flitwave/tb/waves/save_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <sstream>

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/waves/vcd_writer.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRouterLayout =
#include "waves/router.inc"
    ;
constexpr std::string_view kPathLayout =
#include "waves/path.inc"
    ;
constexpr std::string_view kVcStateFilter =
#include "waves/vc_state.inc"
    ;
constexpr std::string_view kFlitKindFilter =
#include "waves/flit_kind.inc"
    ;
constexpr std::array<Named<std::string_view>, 2> kFilters{
    {{"vc_state", kVcStateFilter}, {"flit_kind", kFlitKindFilter}}};

// GTKWave's trace flags, which a save file gives in hexadecimal after '@'.
constexpr unsigned kHex = 0x22;
constexpr unsigned kDecimal = 0x24;
constexpr unsigned kBinary = 0x28;
constexpr unsigned kFiltered = 0x2000;
constexpr unsigned kAnalogSteps = 0x8000;
constexpr unsigned kAnalogFullScale = 0x80000;
constexpr unsigned kGroupStart = 0x800200;
constexpr unsigned kGroupEnd = 0x1000200;
constexpr unsigned kClosed = 0x400000;
constexpr unsigned kCollapsed = 0x1000;

constexpr double kWavePixels = 1200;

constexpr std::size_t kNamedMarkers = 26;

struct LayoutRow {
  std::string part;
  std::string signal;
  std::string style;
};
using Layout = std::vector<LayoutRow>;

Layout parse_layout(std::string_view text) {
  Layout layout;
  for (const std::string& line : split(text, '\n')) {
    LayoutRow row;
    if (!line.starts_with('#') && std::istringstream(line) >> row.part >> row.signal >> row.style)
      layout.push_back(row);
  }
  return layout;
}

/// The list of traces. It names only signals that the dump has, as GTKWave would drop others in silence.
class Traces {
 public:
  Traces(fs::path dump, const std::vector<Signal>& signals) : dump_(std::move(dump)) {
    for (const Signal& signal : signals) full_names_.emplace(signal.name, signal.name + range_suffix(signal));
  }

  bool has_scope(const std::string& scope) const {
    const std::string prefix = fmt::format("fabric.{}.", scope);
    const auto first = full_names_.lower_bound(prefix);
    return first != full_names_.end() && first->first.starts_with(prefix);
  }

  void add(std::string_view name, std::string_view style, std::string_view alias = "") {
    const auto found = full_names_.find(fmt::format("fabric.{}", name));
    if (found == full_names_.end()) return;
    const auto filter = std::ranges::find(kFilters, style, &Named<std::string_view>::name);
    const unsigned flags = (style == "binary" ? kBinary
                            : style == "hex"  ? kHex
                                              : kDecimal) |
                           (filter != kFilters.end() ? kFiltered : 0) |
                           (style == "analog" ? kAnalogSteps | kAnalogFullScale : 0);
    text += fmt::format("@{:x}\n", flags);
    if (filter != kFilters.end())
      text += fmt::format("^{} {}\n", filter - kFilters.begin() + 1, filter_path(dump_, style).string());
    if (!alias.empty()) text += fmt::format("+{{{}}} ", alias);
    text.append(found->second) += '\n';
  }

  /// GTKWave shows only the last part of a name, so rows of different scopes in one group need a `label`.
  void add_part(const Layout& layout, std::string_view part, const std::string& scope,
                std::string_view label = "") {
    for (const LayoutRow& row : layout) {
      if (row.part != part) continue;
      add(fmt::format("{}.{}", scope, row.signal), row.style,
          label.empty() ? "" : fmt::format("{} {}", label, row.signal));
    }
  }

  template <class AddRows>
  void group(const std::string& title, bool open, AddRows add_rows) {
    text += fmt::format("@{:x}\n-{}\n", kGroupStart | (open ? 0 : kClosed), title);
    add_rows();
    text += fmt::format("@{:x}\n-{}\n", kGroupEnd | (open ? 0 : kClosed | kCollapsed), title);
  }

  std::string text;

 private:
  fs::path dump_;
  std::map<std::string, std::string> full_names_;
};

void add_step(Traces& traces, const Layout& layout, const PathStep& step) {
  traces.add_part(layout, "input", scope_of(step.input));
  traces.add_part(layout, "vc", scope_of(step.input, step.vc));
  if (step.weighed) traces.add_part(layout, "decision", scope_of(step.input, step.vc));
  if (!step.output) return;
  traces.add_part(layout, "virtual_output", scope_towards(step.input, *step.output), "queue");
  const Address output{step.input.router, *step.output};
  traces.add_part(layout, "output", scope_of(output));
  if (step.output_vc) traces.add_part(layout, "output_vc", scope_of(output, *step.output_vc));
}

void add_path(Traces& traces, const std::vector<PathStep>& path) {
  const Layout layout = parse_layout(kPathLayout);
  if (traces.has_scope(scope_of(path.front().input, 0)))
    traces.group("overview", true, [&] {
      for (const PathStep& step : path) {
        const bool by_output = step.output && traces.has_scope(scope_towards(step.input, *step.output));
        const std::string queue =
            by_output ? scope_towards(step.input, *step.output) : scope_of(step.input, step.vc);
        traces.add_part(
            layout, "overview", queue,
            fmt::format("router {} port {} {}", step.input.router, step.input.port,
                        by_output ? fmt::format("to {}", *step.output) : fmt::format("VC {}", step.vc)));
        if (!step.output_vc) continue;
        traces.add_part(
            layout, "overview_output", scope_of({step.input.router, *step.output}, *step.output_vc),
            fmt::format("router {} port {} VC {}", step.input.router, *step.output, *step.output_vc));
      }
    });
  for (const PathStep& step : path) traces.group(step.title, true, [&] { add_step(traces, layout, step); });
}

/// What crosses each link of a router, then what each of its VCs does.
void add_overview(Traces& traces, const Layout& layout, const Topology& topology, RouterId router) {
  for (const std::string_view part : {"overview_in", "overview_out"}) {
    for (Port port = 0; port < topology.ports(router); ++port)
      traces.add_part(layout, part, scope_of({router, port}), fmt::format("port {}", port));
  }
  for (Port port = 0; port < topology.ports(router); ++port) {
    for (Vc vc = 0; traces.has_scope(scope_of({router, port}, vc)); ++vc)
      traces.add_part(layout, "overview_vc", scope_of({router, port}, vc),
                      fmt::format("port {} VC {}", port, vc));
  }
}

void add_port(Traces& traces, const Layout& layout, Address port, Port ports) {
  for (const auto& side : {std::pair{"input", "vc"}, {"output", "output_vc"}}) {
    traces.add_part(layout, side.first, scope_of(port));
    for (Vc vc = 0; traces.has_scope(scope_of(port, vc)); ++vc) {
      traces.group(fmt::format("{} VC {}", side.first, vc), vc == 0,
                   [&] { traces.add_part(layout, side.second, scope_of(port, vc)); });
    }
  }
  for (Port output = 0; output < ports; ++output) {
    if (!traces.has_scope(scope_towards(port, output))) continue;
    traces.group(fmt::format("queues to port {}", output), false,
                 [&] { traces.add_part(layout, "virtual_output", scope_towards(port, output)); });
  }
}

void add_router(Traces& traces, const Layout& layout, const Topology& topology, RouterId router) {
  traces.group("overview", true, [&] { add_overview(traces, layout, topology, router); });
  for (Port port = 0; port < topology.ports(router); ++port) {
    if (!traces.has_scope(scope_of({router, port}))) continue;
    const Wire wire = topology.output({router, port});
    const std::string title = wire.to_router() ? fmt::format("port {}: router {}", port, wire.to.router)
                              : wire.kind == Wire::Kind::terminal
                                  ? fmt::format("port {}: terminal {}", port, wire.terminal)
                                  : fmt::format("port {}", port);
    traces.group(title, false, [&] { add_port(traces, layout, {router, port}, topology.ports(router)); });
  }
}

/// The zoom, the markers and their names. GTKWave draws 2^-zoom time units in 200 pixels.
std::string view_text(const WavePlan& plan, std::uint64_t period) {
  std::string times;
  std::string names;
  std::size_t markers = 0;
  for (const PathStep& step : plan.path) {
    // A check on an arrival fails at the edge that ends the dump.
    if (!step.marker || *step.marker < plan.from || *step.marker > plan.to + 1 || markers == kNamedMarkers)
      continue;
    times += fmt::format(" {}", static_cast<std::uint64_t>(*step.marker) * period);
    names += fmt::format("[markername] {}router {}\n", static_cast<char>('A' + markers++), step.input.router);
  }
  for (; markers < kNamedMarkers; ++markers) times += " -1";
  const Cycle first = plan.first_in_view > plan.to ? plan.from : std::max(plan.first_in_view, plan.from);
  const Cycle cycles = std::min(plan.to - first + 1, plan.cycles_in_view);
  // GTKWave ignores a start from which its view would pass the dump's end, and may be wider than we think.
  const Cycle start = std::max(plan.from, std::min(first, plan.to - cycles - cycles / 32));
  const double zoom =
      -std::log2(200 * static_cast<double>(cycles) * static_cast<double>(period) / kWavePixels);
  return fmt::format(
      "[timestart] {}\n[size] 1600 1000\n[pos] -1 -1\n*{:f} -1{}\n{}[sst_expanded] 0\n[sst_width] "
      "1\n[signals_width] 320\n",
      static_cast<std::uint64_t>(start) * period, zoom, times, names);
}

}  // namespace

std::span<const Named<std::string_view>> wave_filters() { return kFilters; }

fs::path save_file_path(const fs::path& dump) { return fs::path(dump).replace_extension(".gtkw"); }

fs::path filter_path(const fs::path& dump, std::string_view filter) {
  return fs::path(dump).replace_extension(fmt::format(".{}.txt", filter));
}

std::string save_file_text(const fs::path& dump, const std::vector<Signal>& signals, const WavePlan& plan,
                           const Topology& topology, std::uint64_t period) {
  // With absolute paths and a [savefile] line, GTKWave finds the files again after they are moved together.
  const fs::path whole = fs::absolute(dump).lexically_normal();
  Traces traces(whole, signals);
  traces.add("clk", "binary");
  traces.add("rst", "binary");
  traces.add("cycle", "decimal");
  if (!plan.twin.empty()) {
    traces.group(plan.path.front().title, true, [&] {
      for (const Signal& signal : plan.twin) traces.add(signal.name, signal.width <= 16 ? "binary" : "hex");
    });
  }

  std::vector<PathStep> path = plan.path;
  std::erase_if(path, [&](const PathStep& step) { return !traces.has_scope(scope_of(step.input.router)); });
  if (!path.empty()) add_path(traces, path);
  const Layout router_layout = parse_layout(kRouterLayout);
  for (const RouterId router : plan.routers) {
    traces.group(fmt::format("router {}", router), path.empty() && router == plan.routers.front(),
                 [&] { add_router(traces, router_layout, topology, router); });
  }
  return fmt::format("[*]\n[*] Flitwave\n[*]\n[dumpfile] \"{}\"\n[savefile] \"{}\"\n{}{}", whole.string(),
                     save_file_path(whole).string(), view_text(plan, period), traces.text);
}

}  // namespace flitwave
