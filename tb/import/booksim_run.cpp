// BookSim runs for up to max_samples periods, of which the first are its warm-up.
#include <algorithm>

#include "flitwave/tb/import/booksim_sections.hpp"

namespace flitwave {
namespace {

void import_window(const BookSimConfig& config, Json& run) {
  const std::int64_t period = config.integer("sample_period", 1, 100'000'000);
  const std::int64_t samples = config.integer("max_samples", 1, 10'000);
  std::int64_t warmup = config.integer("warmup_periods", 0, 10'000);
  if (warmup == 0) {
    // BookSim warms up until two periods in a row agree, so run.warmup is left to find its own length too.
    run["measure"] = std::max<std::int64_t>(samples - 2, 1) * period;
    return;
  }
  if (warmup >= samples) {
    config.note("max_samples",
                "the run ends with its warm-up, so the window is that of BookSim's last report");
    warmup = (samples - 1) / 2 * 2;  // while it warms up, BookSim clears its statistics every second period
  }
  run["warmup"] = warmup * period;
  run["measure"] = (samples - warmup) * period;
}

}  // namespace

Json import_run(const BookSimConfig& config) {
  config.require_defaults({"include_queuing"});
  const std::string type = config.keyword("sim_type");
  if (type != "latency" && type != "throughput")
    config.refuse("sim_type", "only latency and throughput runs can be imported");
  Json run;
  if (config.keyword("seed") == "time") {
    config.note(
        "seed",
        "a scenario repeats exactly, so this one has the default seed; vary run.seed for other draws");
  } else {
    const std::int64_t seed = config.integer("seed", INT32_MIN, INT64_MAX);
    run["seed"] = seed < 0 ? std::int64_t{static_cast<std::uint32_t>(seed)} : seed;
  }
  import_window(config, run);
  run["drain"] = type == "latency";
  return run;
}

}  // namespace flitwave
