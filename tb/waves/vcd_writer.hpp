// Writes signals as a Value Change Dump (IEEE 1364). The kernel's own tracer will not do here: it ignores
// write errors, cannot start mid-run with a timestamp, and keeps the kernel's time rather than the
// scenario's.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "flitwave/hw/switch/probe.hpp"

namespace flitwave {

class VcdWriter {
 public:
  using Sink = std::function<void(std::string_view)>;

  /// Writes the header. Signals of one scope must be adjacent. The unit of time is 10^`unit_power` ps.
  VcdWriter(const std::vector<Signal>& signals, unsigned unit_power, Sink sink);

  /// Writes those of the first `count` signals that have changed. Times must grow.
  void write_changes(std::uint64_t time, std::size_t count);

  /// Gives every signal no value at time 0, for a dump with nothing to show: viewers refuse an empty one.
  void write_nothing();

 private:
  struct Variable {
    const SignalValue* value;
    SignalValue written;
    unsigned width;
    std::string code;
  };

  void append_value(Variable& variable);

  Sink sink_;
  std::vector<Variable> variables_;
  std::string text_;
  bool started_ = false;
};

/// Such as "[7:0]", or nothing for one bit. A viewer knows a signal by its name and this.
std::string range_suffix(const Signal& signal);

}  // namespace flitwave
