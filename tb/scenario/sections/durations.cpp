#include "flitwave/tb/scenario/sections/durations.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "flitwave/models/core/named.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

using Unit = Named<double>;

constexpr auto kPicosecondsPer =
    std::to_array<Unit>({{"ps", 1}, {"ns", 1e3}, {"us", 1e6}, {"µs", 1e6}, {"ms", 1e9}});
constexpr auto kCablePicosecondsPer = std::to_array<Unit>({{"mm", 5}, {"cm", 50}, {"m", 5e3}, {"km", 5e6}});
constexpr auto kCyclesPerPicosecond = std::to_array<Unit>({{"khz", 1e-9}, {"mhz", 1e-6}, {"ghz", 1e-3}});

/// Reads a positive number with one of these units, and scales it by the unit. Empty for anything else.
std::optional<double> quantity(const Value& value, std::span<const Unit> units) {
  const std::string_view text = value.node().text;
  for (const Unit& unit : units) {
    if (!canonical_name(text).ends_with(unit.name)) continue;
    const auto number = parse_number(trim(text.substr(0, text.size() - unit.name.size())));
    if (number && *number > 0) return *number * unit.value;
  }
  return std::nullopt;
}

}  // namespace

double read_clock(const Value& value) {
  std::optional<double> period = quantity(value, kPicosecondsPer);
  if (const auto frequency = quantity(value, kCyclesPerPicosecond)) period = 1 / *frequency;
  if (!period || *period < 1 || *period > 1e9)
    value.expected("a period from 1ps to 1ms, such as 1ns, or a frequency such as 2GHz");
  return *parse_number(fmt::format("{:.12g}", *period));  // rounded as clock_text will record it
}

std::string clock_text(double picoseconds) {
  return picoseconds < 1e3 ? fmt::format("{:.12g}ps", picoseconds)
                           : fmt::format("{:.12g}ns", picoseconds / 1e3);
}

bool is_delay_unit(std::string_view word) {
  const std::string name = canonical_name(word);
  return std::ranges::count(kPicosecondsPer, name, &Unit::name) > 0 ||
         std::ranges::count(kCablePicosecondsPer, name, &Unit::name) > 0;
}

Delay read_delay(const Value& value, double clock_picoseconds) {
  constexpr double kRoundingSlack = 1e-11;  // 0.3ns at 0.1ns is three cycles, not four
  std::optional<double> time = quantity(value, kPicosecondsPer);
  if (!time) time = quantity(value, kCablePicosecondsPer);
  const double cycles = time ? std::ceil(*time / clock_picoseconds * (1 - kRoundingSlack))
                             : static_cast<double>(parse_integer(value.node().text).value_or(0));
  if (cycles < 1)
    value.expected("a delay of at least 1 whole cycle, a time such as 5ns, or a cable such as 20m");
  if (cycles > kMaxLinkDelay)
    value.fail(fmt::format("{} cycles is more than the limit of {}", cycles, kMaxLinkDelay));
  return static_cast<Delay>(cycles);
}

}  // namespace flitwave
