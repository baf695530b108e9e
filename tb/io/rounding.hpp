#pragma once

#include <cstdlib>

#include <fmt/format.h>

namespace flitwave {

/// Keeps so many significant decimal digits, which drops the noise of binary arithmetic: 0.1 * 3 becomes 0.3.
/// Unlike std::stod, strtod also takes the tiniest numbers.
inline double rounded_to(int digits, double value) {
  return std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr);
}

}  // namespace flitwave
