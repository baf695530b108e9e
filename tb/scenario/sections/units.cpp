#include "flitwave/tb/scenario/sections/units.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "flitwave/models/core/named.hpp"
#include "flitwave/tb/io/rounding.hpp"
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
    if (number && *number >= 0) return *number * unit.value;
  }
  return std::nullopt;
}

/// A number and the letters after it, with their prefix, such as G or Ki, taken into the number.
struct Amount {
  double number;
  std::string_view unit;
};

std::optional<Amount> amount_of(const Value& value) {
  const std::string_view text = trim(value.node().text);
  const std::size_t end = text.find_last_of("0123456789") + 1;
  const std::optional<double> number = parse_number(text.substr(0, end));
  std::string_view unit = trim(text.substr(end));
  if (!number || unit.empty()) return std::nullopt;
  const std::size_t power = std::string_view("kmgt").find(canonical_name(unit).front());
  if (power == std::string_view::npos) return Amount{*number, unit};
  const bool binary = canonical_name(unit).substr(1).starts_with('i');
  return Amount{*number * std::pow(binary ? 1024 : 1000, power + 1), unit.substr(binary ? 2 : 1)};
}

}  // namespace

double read_clock(const Value& value) {
  std::optional<double> period = quantity(value, kPicosecondsPer);
  if (const auto frequency = quantity(value, kCyclesPerPicosecond)) period = 1 / *frequency;
  if (!period || *period < 1 || *period > 1e9)
    value.expected("a period from 1ps to 1ms, such as 1ns, or a frequency such as 2GHz");
  return rounded_to(12, *period);  // as clock_text will record it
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

std::optional<double> read_gbps(const Value& value) {
  const std::optional<Amount> amount = amount_of(value);
  if (!amount) return std::nullopt;
  const std::string name = canonical_name(amount->unit);
  const std::string_view typed = trim(value.node().text);
  // A text all in one case says nothing by its B, and GBps is as often a slip for Gbps as it is meant.
  const bool case_is_meant = typed != canonical_name(typed) && amount->unit.ends_with('s');
  if (name == "bit/s" || name == "bits/s" || amount->unit == "bps" ||
      (amount->unit == "b/s" && case_is_meant))
    return amount->number / 1e9;
  if (name == "byte/s" || name == "bytes/s" || amount->unit == "B/s") return amount->number * 8 / 1e9;
  if (name == "bps" || name == "b/s") {
    value.fail(fmt::format("{} could be bits or bytes; write Gbps or Gb/s for bits, and GB/s for bytes",
                           excerpt(typed)));
  }
  value.expected("a rate such as 400Gbps, 400Gb/s or 50GB/s");
}

std::int64_t read_bytes(const Value& value, std::int64_t least, std::int64_t most) {
  const std::string what = fmt::format(
      "a whole number of bytes from {} to {}, or a size such as 64B, 4KB (4,000 bytes) or 4KiB (4,096)",
      least, grouped(most));
  const std::optional<Amount> amount = amount_of(value);
  if (!amount) return value.integer(least, most, what);
  const std::string name = canonical_name(amount->unit);
  if (amount->unit == "b")
    value.fail(fmt::format("{} could be bits or bytes; write a capital B, as in 4KB or 4KiB",
                           excerpt(value.text())));
  const double bytes = rounded_to(15, std::min(amount->number, 1e18));
  if ((name != "b" && name != "byte" && name != "bytes") || bytes != std::round(bytes) ||
      bytes < static_cast<double>(least) || bytes > static_cast<double>(most))
    value.expected(what);
  return static_cast<std::int64_t>(bytes);
}

/// The line rate is rounded, so that a clock which was itself rounded gives the fastest link a rate of
/// just 1.
Units::Units(double clock_picoseconds, unsigned flit_bytes, bool clock_follows_rates)
    : scale_{rounded_to(12, clock_picoseconds), rounded_to(10, 8e3 * flit_bytes / clock_picoseconds)},
      flit_bytes_(flit_bytes),
      clock_follows_rates_(clock_follows_rates) {}

Delay Units::delay(const Value& value) const {
  std::optional<double> time = quantity(value, kPicosecondsPer);
  if (!time) time = quantity(value, kCablePicosecondsPer);
  const double cycles = time ? whole_cycles(*time, scale_.clock_picoseconds)
                             : static_cast<double>(parse_integer(value.node().text).value_or(0));
  if (cycles < 1)
    value.expected("a delay of at least 1 whole cycle, a time such as 5ns, or a cable such as 20m");
  if (cycles > kMaxLinkDelay)
    value.fail(fmt::format("{} cycles is more than the limit of {}", cycles, kMaxLinkDelay));
  return static_cast<Delay>(cycles);
}

Cycle Units::cycles(const Value& value, Cycle least, Cycle most, std::string_view what) {
  const std::optional<double> time = quantity(value, kPicosecondsPer);
  if (!time && !amount_of(value)) return value.integer(least, most, what);
  if (!time) value.expected("a whole number of cycles, or a time in ps, ns, us or ms");
  scale_.real = true;
  const double cycles = whole_cycles(*time, scale_.clock_picoseconds);
  if (cycles < static_cast<double>(least) || cycles > static_cast<double>(most))
    value.fail(fmt::format("this is {} cycles, and must be from {} to {}", cycles, least, grouped(most)));
  return static_cast<Cycle>(cycles);
}

double Units::mean_cycles(const Value& value, double least, double most) {
  if (!amount_of(value)) return value.number(least, most);
  return static_cast<double>(cycles(value, std::llround(least), std::llround(most)));
}

FlitCount Units::flits(const Value& value, FlitCount least, std::string_view what) {
  if (amount_of(value)) return flits_of_bytes(value, least);
  return static_cast<FlitCount>(value.integer(least, kMaxFlits, what));
}

std::int64_t Units::bytes(const Value& value, std::int64_t most) {
  scale_.real |= amount_of(value).has_value();
  return read_bytes(value, 1, most);
}

FlitCount Units::flits_of_bytes(const Value& value, FlitCount least) {
  scale_.real = true;
  const std::int64_t bytes = read_bytes(value, least, std::int64_t{kMaxFlits} * flit_bytes_);
  return static_cast<FlitCount>((bytes + flit_bytes_ - 1) / flit_bytes_);
}

double Units::rate(const Value& value, double least) {
  const std::optional<double> gbps = read_gbps(value);
  if (!gbps) {
    const double number = parse_number(value.node().text).value_or(-1);
    if (number >= least && number <= 1) return number + 0.0;  // no negative zero
    value.expected(fmt::format("a number from {} to 1 in flits per cycle, or a rate such as 400Gbps", least));
  }
  scale_.real = true;
  const double share = rounded_to(10, std::min(*gbps, 1e18)) / scale_.line_gbps;
  if (share > 1 && clock_follows_rates_)
    value.fail(fmt::format("{:g} Gb/s is more than the fastest link's {:g} Gb/s", *gbps, scale_.line_gbps));
  if (share > 1) {
    value.fail(
        fmt::format("{:g} Gb/s is more than one flit a cycle, which is {:g} Gb/s; it needs a clock of {} or "
                    "router.flit_bytes: {}",
                    *gbps, scale_.line_gbps, clock_text(scale_.clock_picoseconds / share),
                    std::ceil(flit_bytes_ * share)));
  }
  if (share < least) value.expected(fmt::format("a rate of at least {:g} Gb/s", least * scale_.line_gbps));
  return share + 0.0;
}

}  // namespace flitwave
