// The rates of the links, and the clock, which follows from them unless it is given.
#include <fmt/format.h>

#include "flitwave/tb/scenario/sections/topology_section.hpp"

namespace flitwave {
namespace {

constexpr const char* kLinkRate = "link_rate";
constexpr const char* kTerminalRate = "terminal_rate";

/// The highest rate in Gb/s that a value gives, or that a list of them does.
std::optional<double> highest_gbps(const std::optional<Value>& value) {
  if (!value) return std::nullopt;
  if (!value->is_list()) return read_gbps(*value);
  std::optional<double> highest;
  for (const Value& item : value->list("a list")) highest = std::max(highest, read_gbps(item));
  return highest;
}

/// One flit on the fastest link, if the rates are in real units.
std::optional<double> clock_of_rates(const Section& topology, unsigned flit_bytes) {
  const std::optional<double> of_links = highest_gbps(topology.peek(kLinkRate));
  std::optional<double> fastest = std::max(of_links, highest_gbps(topology.peek(kTerminalRate)));
  const Value links = topology.at("links");
  for (const Value& item : links.is_list() ? links.list("a list") : std::vector<Value>()) {
    const Entry* const rate = item.node().find("rate");
    const std::optional<double> gbps = rate != nullptr ? read_gbps(item.child(*rate)) : std::nullopt;
    if (!of_links && gbps > fastest)  // it would set the clock, and so speed up every other link
      item.child(*rate).fail("the other links need a rate too; give topology.link_rate, or a clock");
    fastest = std::max(fastest, gbps);
  }
  if (fastest <= 0) return std::nullopt;  // a rate that is not positive is refused as it is read
  const double period = 8e3 * flit_bytes / *fastest;
  if (period >= 1 && period <= 1e9) return period;
  topology.fail(
      topology.peek(kLinkRate) ? kLinkRate : kTerminalRate,
      fmt::format("at {:g} Gb/s a flit of {} bytes takes {:g} ps, and the clock must be from 1ps to 1ms",
                  *fastest, flit_bytes, period));
}

KeyTable rate_table(LinkRates& rates, unsigned tiers) {
  const auto read_links = [&rates, tiers](Section& section, std::string_view key) {
    const Value value = *section.take(key);
    Json resolved = Json::array();
    for (const Value& item : one_or_each_tier(value, tiers)) {
      rates.tiers.push_back(section.units().rate(item, LinkRates::kLeast));
      resolved.push_back(rate_as_given(item));
    }
    section.record(key, value.is_list() ? resolved : resolved.front());
  };
  const auto read_terminals = [&rates](Section& section, std::string_view key) {
    rates.terminals = section.units().rate(*section.take(key), LinkRates::kLeast);
    section.record(key, rate_as_given(section.at(key)));
  };
  return {if_given({kLinkRate, read_links}), if_given({kTerminalRate, read_terminals})};
}

}  // namespace

Keys rate_keys() {
  LinkRates unused;
  return names_of(rate_table(unused, 1));
}

Json rate_as_given(const Value& value) {
  const std::optional<double> gbps = read_gbps(value);
  return gbps ? Json(fmt::format("{:.10g}Gbps", *gbps)) : Json(value.number(0, 1));
}

void read_clock_and_units(Section& root) {
  constexpr double kUsualClock = 1000;
  const unsigned flit_bytes = flit_bytes_of(root);
  const bool has_sized_flits = root.units().scale().real;
  const std::optional<Value> given = root.take_unless("clock", "auto");
  const std::optional<double> of_rates =
      given ? std::nullopt : clock_of_rates(root.section("topology"), flit_bytes);
  const double clock = given ? read_clock(*given) : of_rates.value_or(kUsualClock);
  root.units() = Units(clock, flit_bytes, of_rates.has_value());
  root.units().answer_in_real_units(has_sized_flits || clock != kUsualClock);
  root.record("clock", clock_text(clock));
}

void read_rates(Section& section, const Topology& topology, LinkRates& rates) {
  read_keys(section, rate_table(rates, topology.tiers()));
  if (section.peek(kTerminalRate) || rates.tiers.empty()) return;
  rates.terminals = std::ranges::max(rates.tiers);
  for (const auto& [ends, rate] : rates.between) rates.terminals = std::max(rates.terminals, rate);
}

void refuse_slow_links(Section& root, const LinkRates& rates, std::string_view what) {
  if (rates.slowest() == 1) return;
  const Section topology = root.section("topology");
  const bool in_tiers = !rates.tiers.empty() && std::ranges::min(rates.tiers) < 1;
  topology.fail(in_tiers              ? kLinkRate
                : rates.terminals < 1 ? kTerminalRate
                                      : "links",
                fmt::format("a link of less than one flit a cycle does not apply to {}", what));
}

}  // namespace flitwave
