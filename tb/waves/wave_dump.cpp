#include "flitwave/tb/waves/wave_dump.hpp"

#include <cmath>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kClockAndReset = 2;  // the first signals, and the only ones to change mid-cycle

std::string routers_text(const std::vector<RouterId>& routers) {
  constexpr std::size_t kMostListed = 32;
  if (routers.size() > kMostListed) return counted(routers.size(), "router");
  return fmt::format("router{} {}", routers.size() == 1 ? "" : "s", fmt::join(routers, ", "));
}

}  // namespace

WaveDump::WaveDump(std::filesystem::path path, const OpenFile& open, double clock_picoseconds)
    : path_(std::move(path)), period_(std::max<std::uint64_t>(2, std::llround(clock_picoseconds))) {
  const std::string format = canonical_name(path_.extension().string());
  if (format != ".vcd" && format != ".fst") {
    throw InputError(fmt::format("cannot write the waveform {}: its name must end in .vcd or .fst",
                                 excerpt(path_.string())));
  }
  if (std::filesystem::absolute(path_).string().find_first_of("\r\n") != std::string::npos) {
    throw InputError(
        fmt::format("cannot write the waveform {}: a save file cannot hold a path with a line break",
                    excerpt(path_.string())));
  }
  dump_ = &open(path_);
  save_file_ = &open(save_file_path(path_));
  for (const auto& [name, text] : wave_filters()) open(filter_path(path_, name)).write(text);
  if (format == ".fst") converter_.emplace();
}

void WaveDump::attach(Fabric& fabric, WavePlan plan) {
  topology_ = &fabric.topology();
  plan_ = std::move(plan);
  plan_.to =
      std::min<Cycle>(plan_.to, kNever / static_cast<Cycle>(period_) - 1);  // viewers keep time in 63 bits
  signals_ = {{"clk", 1, &clk_}, {"rst", 1, &rst_}, {"cycle", 48, &cycle_}};
  for (const RouterId id : plan_.routers) {
    std::ranges::move(probes_.emplace_back(attach_probe(fabric, id))->signals(),
                      std::back_inserter(signals_));
  }
  for (Signal& signal : signals_) signal.name.insert(0, "fabric.");
  writer_.emplace(
      signals_, [this](std::string_view text) { converter_ ? converter_->write(text) : dump_->write(text); });
}

void WaveDump::cycle_ended(Cycle now) {
  latest_ = now;
  if (now > plan_.to) return probes_.clear();
  for (const std::unique_ptr<Probe>& probe : probes_) probe->sample();
  if (now >= plan_.from) write_cycle(now);
}

void WaveDump::write_cycle(Cycle cycle) {
  const std::uint64_t start = static_cast<std::uint64_t>(cycle) * period_;
  cycle_ = static_cast<SignalValue>(cycle);
  clk_ = 1;
  rst_ = cycle == 0 ? 1 : 0;
  writer_->write_changes(start, signals_.size());
  clk_ = rst_ = 0;
  writer_->write_changes(start + period_ / 2, kClockAndReset);
  first_written_ = first_written_.value_or(cycle);
  last_written_ = cycle;
}

std::string WaveDump::cycles_text() const {
  if (first_written_) return fmt::format("cycles {} to {}", *first_written_, last_written_);
  if (latest_ > plan_.to)
    return fmt::format("empty, as the fabric was idle in cycles {} to {}", plan_.from, plan_.to);
  return fmt::format("empty, as the window starts in cycle {} and nothing happened after cycle {}",
                     plan_.from, latest_);
}

std::string WaveDump::finish() {
  const std::string held = cycles_text();
  if (!first_written_) writer_->write_nothing();
  writer_->write_changes(static_cast<std::uint64_t>(last_written_ + 1) * period_, 0);
  probes_.clear();
  if (converter_) converter_->finish(*dump_);

  plan_.from = first_written_.value_or(0);
  plan_.to = last_written_;
  save_file_->write(save_file_text(path_, signals_, plan_, *topology_, period_));
  const auto argument = [](const std::filesystem::path& path) {
    return shell_word((path.string().starts_with('-') ? "./" : "") + path.string());
  };
  return fmt::format("Waveform of {}; {}. To open it:\n  gtkwave {} {}\n", routers_text(plan_.routers), held,
                     argument(path_), argument(save_file_path(path_)));
}

}  // namespace flitwave
