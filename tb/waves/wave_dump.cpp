#include "flitwave/tb/waves/wave_dump.hpp"

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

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
    : path_(std::move(path)), clock_picoseconds_(clock_picoseconds) {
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
  signals_ = {{"clk", 1, &clk_}, {"rst", 1, &rst_}, {"cycle", 48, &cycle_}};
  for (const RouterId id : plan_.routers) {
    std::ranges::move(probes_.emplace_back(fabric.router(id).make_probe())->signals(),
                      std::back_inserter(signals_));
  }
  std::ranges::copy(plan_.twin, std::back_inserter(signals_));
  for (Signal& signal : signals_) signal.name.insert(0, "fabric.");
  writer_.emplace(signals_, choose_time_unit(), [this](std::string_view vcd) { write(vcd); });
}

/// Viewers keep time in 63 bits. The unit is the finest power of ten picoseconds in which the window fits,
/// or, for one with no end, twice the cycles until the last traffic starts. Returns that power.
unsigned WaveDump::choose_time_unit() {
  const Cycle needed = plan_.to == kNever ? 2 * std::max(plan_.from, plan_.last_start) : plan_.to;
  for (unsigned power = 0;; ++power) {
    period_ = std::max<std::uint64_t>(2, std::llround(clock_picoseconds_ / std::pow(10, power)));
    last_viewable_ = kNever / static_cast<Cycle>(period_) - 1;
    if (needed <= last_viewable_) return power;
  }
}

void WaveDump::write(std::string_view vcd) {
  if (!converter_) return dump_->write(vcd);
  try {
    converter_->write(vcd);
  } catch (const InputError& error) {
    converter_.reset();
    dump_->give_up(error.what());
  }
}

void WaveDump::cycle_ended(Cycle now) {
  latest_ = now;
  if (now > std::min(plan_.to, last_viewable_) || dump_->failure()) return probes_.clear();
  for (const std::unique_ptr<Probe>& probe : probes_) probe->sample();
  if (now < plan_.from) return;
  const std::uint64_t start = static_cast<std::uint64_t>(now) * period_;
  cycle_ = static_cast<SignalValue>(now);
  clk_ = 1;
  rst_ = now == 0 ? 1 : 0;
  writer_->write_changes(start, signals_.size());
  clk_ = rst_ = 0;
  writer_->write_changes(start + period_ / 2, kClockAndReset);
  first_written_ = first_written_.value_or(now);
  last_written_ = now;
}

std::string WaveDump::cycles_text() const {
  if (first_written_ && std::min(latest_, plan_.to) > last_viewable_) {
    return fmt::format(
        "cycles {} to {}, though the run went on to cycle {}: its times passed a viewer's "
        "63 bits. Set waves.to, and the unit of time will fit it",
        *first_written_, last_written_, latest_);
  }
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
  try {
    if (converter_) converter_->finish(*dump_);
  } catch (const InputError& error) {
    dump_->give_up(error.what());
  }

  plan_.from = first_written_.value_or(0);
  plan_.to = last_written_;
  save_file_->write(save_file_text(path_, signals_, plan_, *topology_, period_));
  dump_->flush();
  save_file_->flush();
  if (dump_->failure() || save_file_->failure()) return "";
  const auto argument = [](const std::filesystem::path& path) {
    return shell_word((path.string().starts_with('-') ? "./" : "") + path.string());
  };
  return fmt::format("Waveform of {}; {}. To open it:\n  gtkwave {} {}\n", routers_text(plan_.routers), held,
                     argument(path_), argument(save_file_path(path_)));
}

}  // namespace flitwave
