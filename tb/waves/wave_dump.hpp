// A waveform of a run: the dump, its GTKWave save file and the filters that it uses.
//
// Cycle c spans the times from c to c + 1 clock periods, and shows what the hardware does in that cycle.
// The edge at time 0 is the last one in reset.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "flitwave/hw/fabric/fabric.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/stats/watcher.hpp"
#include "flitwave/tb/waves/fst_converter.hpp"
#include "flitwave/tb/waves/save_file.hpp"
#include "flitwave/tb/waves/vcd_writer.hpp"

namespace flitwave {

class WaveDump final : public Watcher {
 public:
  /// Opens a file, which the caller owns and will commit.
  using OpenFile = std::function<OutputFile&(const std::filesystem::path&)>;

  /// Opens everything at once, so that a bad path or a missing converter is found before the run.
  WaveDump(std::filesystem::path path, const OpenFile& open, double clock_picoseconds);

  /// Puts probes on the plan's routers. Call it before the run.
  void attach(Fabric& fabric, WavePlan plan);

  /// Completes the files, and returns lines that say what they hold and how to open them. There are none if
  /// the dump could not be written.
  std::string finish();

 private:
  void cycle_ended(Cycle now) override;
  unsigned choose_time_unit();
  void write(std::string_view vcd);
  std::string cycles_text() const;

  std::filesystem::path path_;
  double clock_picoseconds_;
  std::uint64_t period_ = 0;  // in the dump's unit of time
  Cycle last_viewable_ = 0;   // the last cycle whose times a viewer can hold
  std::optional<FstConverter> converter_;
  OutputFile* dump_ = nullptr;
  OutputFile* save_file_ = nullptr;

  const Topology* topology_ = nullptr;
  WavePlan plan_;
  std::vector<std::unique_ptr<Probe>> probes_;
  std::vector<Signal> signals_;
  std::optional<VcdWriter> writer_;
  SignalValue clk_ = 0;
  SignalValue rst_ = 0;
  SignalValue cycle_ = 0;
  std::optional<Cycle> first_written_;
  Cycle last_written_ = 0;
  Cycle latest_ = 0;  // the last cycle simulated, in the window or not
};

}  // namespace flitwave
