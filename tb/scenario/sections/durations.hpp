// The clock period, and delays given in cycles, in time or in length of cable.
#pragma once

#include <string>
#include <string_view>

#include "flitwave/models/core/types.hpp"
#include "flitwave/tb/scenario/yaml/value.hpp"

namespace flitwave {

/// A period such as `1ns`, or a frequency such as `2GHz`, in picoseconds.
double read_clock(const Value& value);

/// The period as `read_clock` reads it back.
std::string clock_text(double picoseconds);

/// Whether `word` is a unit of time or of cable, such as `ns` or `m`.
bool is_delay_unit(std::string_view word);

/// Whole cycles, or a time or a cable length (5 ns/m) rounded up to them.
Delay read_delay(const Value& value, double clock_picoseconds);

}  // namespace flitwave
