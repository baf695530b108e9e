// The `router` section.
#include <utility>

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/plugin_reader.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {
namespace {

/// A depth in flits or in bytes, or none for `auto`.
std::optional<FlitCount> depth_of(Section& section, const Value& value) {
  if (value.is_word("auto")) return std::nullopt;
  return section.units().flits(
      value, 1,
      fmt::format("auto, a size such as 4KiB, or a whole number from 1 to the limit of {}", kMaxFlits));
}

Json depth_json(std::optional<FlitCount> flits) { return flits ? Json(*flits) : Json("auto"); }

KeyTable buffer_table(RouterParams& params, unsigned tiers) {
  const auto read_inputs = [&params, tiers](Section& section, std::string_view key) {
    if (!section.at(key).is_list()) {
      params.buffer_flits = read_buffer_flits(section, key);
      return;
    }
    Json resolved = Json::array();
    for (const Value& item : one_or_each_tier(*section.take(key), tiers))
      resolved.push_back(depth_json(params.tier_buffer_flits.emplace_back(depth_of(section, item))));
    section.record(key, resolved);
  };
  const auto read_terminals = [&params, tiers](Section& section, std::string_view key) {
    params.terminal_buffer_flits = read_buffer_flits(section, key);
    if (!params.terminal_buffer_flits && params.buffer_flits)  // which then holds between routers alone
      params.tier_buffer_flits.assign(tiers, std::exchange(params.buffer_flits, std::nullopt));
  };
  return {{"buffer_flits", read_inputs},
          if_given({"terminal_buffer_flits", read_terminals}),
          flits_key("shared_flits", params.shared_flits, 0)};
}

/// A key that only some kinds of queueing heed. The others take its neutral value, and drop one from a layer
/// below that which chose them.
Key for_some_queueing(const Key& key, const std::function<bool()>& applies, const Json& neutral,
                      std::string_view needs) {
  return {key.name, [=](Section& section, std::string_view name) {
            if (applies()) return key.read(section, name);
            const Value given = section.at(name);
            if (neutral.is_string() ? given.is_word(neutral.get<std::string>())
                                    : parse_number(given.node().text) == neutral)
              section.take(name);
            section.refuse_unread({name}, "queueing",
                                  fmt::format("this switch; it needs queueing: {}", needs));
            section.record(name, neutral);
          }};
}

std::optional<FlitCount> read_fifo_flits(Section& section, std::string_view key) {
  const std::optional<Value> value = section.take_unless(key, "none");
  if (!value || value->is_word("unlimited")) {
    section.record(key, value ? "unlimited" : "none");
    return value ? std::optional(kUnlimitedFifo) : std::nullopt;
  }
  const std::string expected =
      fmt::format("none, unlimited, a size such as 4KiB, or a whole number from 1 to {}", kMaxFlits);
  return section.record(key, section.units().flits(*value, 1, expected));
}

KeyTable queueing_table(RouterParams& params) {
  const auto is_combined = [&params] { return params.queueing == Queueing::combined; };
  return {{"queueing", params.queueing, kQueueings},
          for_some_queueing({"speedup", params.speedup, 1, kMaxPorts}, is_combined, 1, "combined"),
          for_some_queueing(
              {"output_buffer_flits", params.output_buffer_flits, read_buffer_flits},
              [&params] { return params.has_output_queues(); }, "auto", "combined or output"),
          if_given(for_some_queueing({"output_fifo_flits", params.output_fifo_flits, read_fifo_flits},
                                     is_combined, "none", "combined"))};
}

KeyTable pipeline_table(Pipeline& stages) {
  constexpr Delay kMostCycles = 10'000;
  return {{"route", stages.route, 0, kMostCycles},
          {"vc_alloc", stages.vc_alloc, 0, kMostCycles},
          {"switch_alloc", stages.switch_alloc, 1, kMostCycles},
          {"crossbar", stages.crossbar, 0, kMostCycles},
          {"credit", stages.credit, 0, kMostCycles}};
}

/// A plug-in's allocator is only recorded here, for `attach_plugin_allocator` to find.
Key allocator_key(std::string_view key, AllocatorKind& kind) {
  return {key, [&kind](Section& section, std::string_view name) {
            choose_with_plugins(section, name, kAllocators, kind, section.plugins().allocators);
          }};
}

/// Builds the allocator once on trial, at the given size, so that a refusal can point at its key.
void attach_plugin_allocator(Section& section, const char* key, AllocatorKind& kind, unsigned inputs,
                             unsigned outputs, Scenario& scenario) {
  const auto* const row = section.plugins().allocators.find(section.resolved().value(key, ""));
  if (row == nullptr) return;
  const PluginSettings settings = read_plugin_keys(section, row->keys, scenario.fabric.seed);
  const RouterParams& router = scenario.fabric.router;
  AllocatorScratch trial;
  build_plugin(section, key, *row, settings,
               AllocatorParams{inputs, outputs, router.arbiter, router.allocator_iterations}, trial);
  scenario.plugin_allocators.push_back(std::make_shared<std::function<MakeAllocator>>(
      [row, settings](const AllocatorParams& params, AllocatorScratch& scratch) {
        return make_checked(*row, settings, params, scratch);
      }));
  kind = {.closure = scenario.plugin_allocators.back().get()};
}

void read_plugin_allocators(Section& section, Scenario& scenario) {
  RouterParams& params = scenario.fabric.router;
  if (!scenario.plugins || params.vcs == 0) return;  // `validate` refuses a router with no VCs
  read_every_plugin_key(section, section.plugins().allocators);
  const unsigned ports = scenario.topology().radix();
  attach_plugin_allocator(section, "vc_allocator", params.vc_allocator, ports * params.vcs,
                          ports * params.vcs, scenario);
  attach_plugin_allocator(section, "switch_allocator", params.switch_allocator,
                          ports * params.crossbar_inputs_per_port(), ports, scenario);
}

KeyTable router_table(RouterParams& params, unsigned tiers = 1) {
  const auto read_vcs = [&](Section& section, std::string_view key) {
    // Zero gets through, so that `RouterParams::validate` can say how many are needed.
    if (const std::optional<Value> value = section.take_unless(key, "auto"))
      params.vcs = value->integer(0, kMaxVcs,
                                  fmt::format("auto, or a whole number from 1 to the limit of {}", kMaxVcs));
    section.record(key, params.vcs);
  };
  const auto read_flit_bytes = [&](Section& section, std::string_view key) {
    if (const std::optional<Value> value = section.take(key)) {
      params.flit_bytes = read_bytes(*value, 1, 65'536);
      if (!parse_integer(value->text())) section.units().answer_in_real_units();
    }
    section.record(key, params.flit_bytes);
  };
  const auto read_pipeline = [&](Section& section, std::string_view key) {
    read_section(section, key, pipeline_table(params.pipeline));
  };
  KeyTable table = KeyTable{{"switching", params.switching, kSwitchings}, {"vcs", read_vcs}} +
                   buffer_table(params, tiers) +
                   KeyTable{{"flit_bytes", read_flit_bytes},
                            {"pipeline", read_pipeline},
                            allocator_key("vc_allocator", params.vc_allocator),
                            allocator_key("switch_allocator", params.switch_allocator),
                            {"arbiter", params.arbiter, kArbiters},
                            {"speculative", params.speculative},
                            {"wait_for_tail_credit", params.wait_for_tail_credit},
                            {"hold_switch", params.hold_switch}};
  for (const auto& [name, member, least, most] : kRouterCounts)
    table.emplace_back(name, params.*member, least, most);
  return table + queueing_table(params) +
         KeyTable{{"classes", params.classes, read_classes},
                  if_given({"injection", params.injection, kInjections})};
}

/// Each class that owns its VCs gets as many VCs as a router without classes has, as far as the limit allows.
unsigned automatic_vcs(const RouterParams& params, const Routing& routing) {
  const unsigned classes = params.owner_count();
  return std::max(std::min(RouterParams{}.vcs, kMaxVcs / classes) * classes, params.vcs_needed(routing));
}

}  // namespace

Keys router_keys() {
  RouterParams unused;
  return names_of(router_table(unused));
}

Keys pipeline_keys() { return names_of(pipeline_table); }

std::optional<FlitCount> read_buffer_flits(Section& section, std::string_view key) {
  const std::optional<Value> value = section.take(key);
  const std::optional<FlitCount> flits = value ? depth_of(section, *value) : std::nullopt;
  section.record(key, depth_json(flits));
  return flits;
}

RouterParams peek_router(Section& root, std::string_view key, RouterParams params) {
  Section section = root.section("router");
  read_keys(section, router_table(params), {key});
  return params;
}

void read_router(Section& root, Scenario& scenario) {
  FabricParams& fabric = scenario.fabric;
  Section section = root.section("router");
  RouterParams& params = fabric.router;
  params.switching = peek_router(root, "switching").switching;
  if (params.traits().uses_credits) {
    params.vcs = automatic_vcs(params, *fabric.routing);
    read_keys(section, router_table(params, fabric.routing->topology().tiers()));
    read_plugin_allocators(section, scenario);
  } else {
    params.vcs = params.vc_sets;
    params.pipeline.vc_alloc = 0;
    read_keys(section, router_table(params), {"switching", "flit_bytes", "pipeline"});
    const std::string what = fmt::format("a {} switch, which has no VCs, buffers or allocators",
                                         name_of(kSwitchings, params.switching));
    section.refuse_unread(section.all_keys_of("router"), "switching", what);
    refuse_slow_links(root, fabric.rates, what);
  }
  root.record("router", section.resolved());
}

}  // namespace flitwave
