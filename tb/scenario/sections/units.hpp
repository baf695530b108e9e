// Reads times, sizes and rates, whether in cycles and flits or in real units. Bits and bytes, and thousands
// and 1,024s, are told apart by their spelling alone, and a spelling that could mean either is refused.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "flitwave/models/core/types.hpp"
#include "flitwave/tb/scenario/yaml/value.hpp"
#include "flitwave/tb/stats/scale.hpp"

namespace flitwave {

/// A period such as `1ns`, or a frequency such as `2GHz`, in picoseconds.
double read_clock(const Value& value);

/// The period as `read_clock` reads it back.
std::string clock_text(double picoseconds);

/// Whether `word` is a unit of time or of cable, such as `ns` or `m`.
bool is_delay_unit(std::string_view word);

/// A rate such as `400Gbps` or `50GB/s`, in Gb/s. Empty unless the value is a number and some unit.
std::optional<double> read_gbps(const Value& value);

/// A number of bytes, or a size such as `4KiB`.
std::int64_t read_bytes(const Value& value, std::int64_t least, std::int64_t most);

/// Turns values into cycles and flits, rounding up. Any real unit, but for a link's delay, sets Scale::real.
class Units {
 public:
  Units() = default;
  Units(double clock_picoseconds, unsigned flit_bytes, bool clock_follows_rates = false);

  const Scale& scale() const { return scale_; }
  void answer_in_real_units(bool real = true) { scale_.real = real; }

  /// Whole cycles, a time, or a length of cable at 5 ns/m.
  Delay delay(const Value& value) const;

  /// If given, `what` says what was expected of a plain number, in place of the range.
  Cycle cycles(const Value& value, Cycle least, Cycle most, std::string_view what = {});
  FlitCount flits(const Value& value, FlitCount least, std::string_view what = {});

  std::int64_t bytes(const Value& value, std::int64_t most);

  /// The flits that hold a size, which is in bytes if it has no unit.
  FlitCount flits_of_bytes(const Value& value, FlitCount least);

  /// A span that need not be whole.
  double mean_cycles(const Value& value, double least, double most);

  /// Flits per cycle, at most 1, or a rate.
  double rate(const Value& value, double least);

 private:
  Scale scale_;
  unsigned flit_bytes_ = 1;
  bool clock_follows_rates_ = false;
};

}  // namespace flitwave
