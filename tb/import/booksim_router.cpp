#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/import/booksim_sections.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

constexpr std::int64_t kLongestStage = 5000;

void import_buffers(const BookSimConfig& config, Json& router) {
  const std::int64_t vcs = router["vcs"] = config.vcs();
  const std::int64_t whole_port = config.integer("buf_size", -1, vcs * kMaxFlits);
  const std::int64_t total = whole_port > 0 ? whole_port : vcs * config.integer("vc_buf_size", 1, kMaxFlits);
  if (total < vcs) config.refuse("buf_size", "each VC needs a buffer");
  const std::string policy = config.keyword("buffer_policy");
  if (policy == "private") {
    router["buffer_flits"] = total / vcs;
    return;
  }
  if (policy != "shared") config.refuse("buffer_policy", "Flitwave has the private and shared policies");
  if (config.number("private_bufs") != static_cast<double>(vcs)) config.require_defaults({"private_bufs"});
  config.require_defaults({"private_buf_start_vc", "private_buf_end_vc"});
  const std::vector<std::string> reserves = config.items("private_buf_size");
  if (std::ranges::count(reserves, reserves.front()) != std::ssize(reserves))
    config.refuse("private_buf_size", "Flitwave gives every VC the same reserve");
  const std::int64_t own = config.number("private_buf_size") < 0
                               ? total / vcs
                               : config.integer("private_buf_size", 1, total / vcs);
  router["buffer_flits"] = own;
  router["shared_flits"] = total - own * vcs;
}

Json import_pipeline(const BookSimConfig& config) {
  Json pipeline{{"route", config.integer("routing_delay", 0, kLongestStage)},
                {"vc_alloc", config.integer("vc_alloc_delay", 1, kLongestStage)},
                {"switch_alloc", config.integer("sw_alloc_delay", 1, kLongestStage)},
                {"crossbar", config.integer("st_prepare_delay", 0, kLongestStage) +
                                 config.integer("st_final_delay", 0, kLongestStage)},
                {"credit", config.integer("credit_delay", 0, kLongestStage)}};
  if (pipeline["crossbar"] == 0) config.refuse("st_final_delay", "BookSim's crossbar needs a cycle");
  for (const auto& [stage, setting] : {std::pair{"route", "routing_delay"},
                                       {"vc_alloc", "vc_alloc_delay"},
                                       {"switch_alloc", "sw_alloc_delay"},
                                       {"crossbar", "st_final_delay"}}) {
    if (pipeline[stage] <= 1) continue;
    config.note(
        setting,
        fmt::format("the {} stage takes several cycles; Flitwave pipelines it and BookSim does not, so "
                    "BookSim's latency will be higher",
                    stage));
  }
  return pipeline;
}

struct ImportedAllocator {
  std::string name;
  std::string arbiter;          // empty if the allocator has no arbiter to choose
  std::int64_t iterations = 0;  // 0 if it does not iterate
};

/// BookSim takes an allocator's arbiter or iterations only from its parentheses, and its iSLIP ignores
/// priorities.
ImportedAllocator import_allocator(const BookSimConfig& config, std::string_view setting, bool by_age) {
  const auto [name, arguments] = config.call(setting);
  const std::string argument = arguments.empty() ? "" : arguments.front();
  if (name == "wavefront" || name == "rr_wavefront") return {"wavefront", by_age ? "age" : ""};
  if (name == "islip") {
    const std::int64_t iterations = argument.empty() ? 1 : parse_integer(argument).value_or(0);
    if (iterations < 1 || iterations > kMaxPorts)
      config.refuse(setting, fmt::format("expected 1 to {} iterations", kMaxPorts));
    return {name, "round_robin", iterations};
  }
  if (name != "separable_input_first" && name != "separable_output_first") {
    config.refuse(setting, "Flitwave has separable_input_first, separable_output_first, islip and wavefront");
  }
  const std::string arbiter = argument.empty() ? "round_robin" : canonical_name(argument);
  if (arbiter != "round_robin" && (arbiter != "matrix" || by_age)) {
    config.refuse(
        setting,
        "Flitwave has round_robin arbiters, with or without priority = age, and matrix arbiters without");
  }
  return {name, by_age ? "age" : arbiter, 1};
}

void import_allocators(const BookSimConfig& config, Json& router) {
  const std::string priority = config.keyword("priority");
  const bool by_age = priority == "age";
  if (!by_age && priority != "class" && priority != "none")
    config.refuse("priority", "only none, class and age can be imported");
  const ImportedAllocator vc = import_allocator(config, "vc_allocator", by_age);
  const ImportedAllocator crossbar = import_allocator(config, "sw_allocator", by_age);
  const bool arbiters_differ =
      !vc.arbiter.empty() && !crossbar.arbiter.empty() && vc.arbiter != crossbar.arbiter;
  if (arbiters_differ ||
      (vc.iterations != 0 && crossbar.iterations != 0 && vc.iterations != crossbar.iterations)) {
    config.refuse("sw_allocator",
                  "Flitwave gives vc_allocator and sw_allocator the same arbiters, priority and iterations");
  }
  router["vc_allocator"] = vc.name;
  router["switch_allocator"] = crossbar.name;
  if (const std::string arbiter = std::max(vc.arbiter, crossbar.arbiter); !arbiter.empty())
    router["arbiter"] = arbiter;
  router["allocator_iterations"] = std::max<std::int64_t>({vc.iterations, crossbar.iterations, 1});
}

/// Without a speed-up an output buffer empties in every cycle, so any size that holds a flit does nothing.
void import_speedup(const BookSimConfig& config, Json& router) {
  const std::int64_t flits = config.integer("output_buffer_size", -1, INT32_MAX);
  if (flits == 0) config.refuse("output_buffer_size", "no flit could ever leave a router");
  const double speedup = config.number("internal_speedup");
  if (speedup < 1) config.refuse("internal_speedup", "Flitwave has no core that is slower than its links");
  if (speedup == 1) return;
  router["queueing"] = "combined";
  router["speedup"] = speedup;
  router["output_fifo_flits"] = flits < 0 || flits > kMaxFlits ? Json("unlimited") : Json(flits);
}

}  // namespace

Json import_router(const BookSimConfig& config) {
  config.require_defaults({"router", "noq", "output_speedup", "vc_busy_when_full", "vc_prioritize_empty",
                           "vc_priority_donation", "vc_shuffle_requests"});
  if (config.flag("speculative"))
    config.require_defaults({"spec_check_elig", "spec_check_cred", "spec_sw_allocator"});
  Json router;
  import_buffers(config, router);
  router["pipeline"] = import_pipeline(config);
  import_allocators(config, router);
  router["speculative"] = config.flag("speculative");
  router["wait_for_tail_credit"] = config.flag("wait_for_tail_credit");
  router["hold_switch"] = config.flag("hold_switch_for_packet");
  router["input_speedup"] = config.integer("input_speedup", 1, kMaxVcs);
  import_speedup(config, router);
  return router;
}

}  // namespace flitwave
