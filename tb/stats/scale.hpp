// What a cycle and a flit are in real units. The hardware and the models know only cycles and flits.
#pragma once

namespace flitwave {

struct Scale {
  double clock_picoseconds = 1000;
  double line_gbps = 128;  // the rate of one flit a cycle
  bool real = false;       // people are to be answered in ns and Gb/s

  double clock_ns() const { return clock_picoseconds / 1000; }
};

}  // namespace flitwave
