// What a cycle and a flit are in real units. The hardware and the models know only cycles and flits.
#pragma once

#include <cmath>

namespace flitwave {

struct Scale {
  double clock_picoseconds = 1000;
  double line_gbps = 128;  // the rate of one flit a cycle
  bool real = false;       // people are to be answered in ns and Gb/s

  double clock_ns() const { return clock_picoseconds / 1000; }
};

/// A time in cycles, rounded up.
inline double whole_cycles(double picoseconds, double clock_picoseconds) {
  constexpr double kRoundingSlack = 1e-11;  // 0.3ns at 0.1ns is three cycles, not four
  const double cycles = picoseconds / clock_picoseconds;
  return std::abs(cycles - std::round(cycles)) <= kRoundingSlack * cycles ? std::round(cycles)
                                                                          : std::ceil(cycles);
}

}  // namespace flitwave
