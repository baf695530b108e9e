#include "flitwave/tb/scenario/sections/topology_section.hpp"

#include <fmt/format.h>

#include "flitwave/models/topology/graph.hpp"

namespace flitwave {
namespace {
constexpr const char* kTerminalDelay = "terminal_delay";
}  // namespace

std::pair<RouterId, RouterId> read_router_pair(const Value& value, RouterId routers) {
  constexpr std::string_view kExpected = "two routers, such as [0, 1]";
  const std::vector<Value> ends = value.list(kExpected);
  if (ends.size() != 2) value.expected(kExpected);
  return {static_cast<RouterId>(ends[0].integer(0, routers - 1)),
          static_cast<RouterId>(ends[1].integer(0, routers - 1))};
}

std::vector<std::uint32_t> one_or_each(Section& section, std::string_view key, std::size_t count,
                                       std::string_view things,
                                       const std::function<std::uint32_t(const Value&)>& read) {
  const std::optional<Value> value = section.take(key);
  if (!value || !value->is_list()) {
    std::vector<std::uint32_t> same(count, section.record<std::uint32_t>(key, value ? read(*value) : 1));
    return same;
  }
  if (value->node().items.size() != count)
    value->expected(fmt::format("one value, or one for each of the {} {}", count, things));
  std::vector<std::uint32_t> values;
  for (const Value& item : value->list("a list")) values.push_back(read(item));
  return section.record(key, values);
}

std::vector<Value> one_or_each_tier(const Value& value, unsigned tiers) {
  if (!value.is_list()) return {tiers, value};
  if (value.node().items.size() != tiers)
    value.expected(
        fmt::format("one value, or a list of {}: one for each dimension, level or kind of link", tiers));
  return value.list("a list");
}

Key SharedKeys::delay(std::string_view key, Delay& member) {
  return {key, [key, &member](Section& section, auto) {
            const std::optional<Value> value = section.take(key);
            member = section.record(key, value ? section.units().delay(*value) : member);
          }};
}

Key SharedKeys::link_delays(std::vector<Delay>& member, const unsigned& count, std::string_view things,
                            unsigned fewer) {
  return {"link_delay", [&member, &count, things, fewer](Section& section, std::string_view key) {
            member = one_or_each(section, key, count - fewer, things,
                                 [&](const Value& value) { return section.units().delay(value); });
          }};
}

Key SharedKeys::terminal_delay(Delay& member) {
  return {kTerminalDelay, [one = delay(kTerminalDelay, member)](Section& section, std::string_view key) {
            if (!section.at(key).is_list()) one.read(section, key);
          }};
}

Key SharedKeys::terminals_per_router(unsigned& member) const {
  member = usual_terminals;
  return {"terminals_per_router", member, 1, kMaxPorts};
}

Key SharedKeys::dimensions(unsigned& member, unsigned least) {
  return {"dimensions", [&member, least](Section& section, std::string_view key) {
            const Value value = section.require(key, "6");
            if (value.is_list()) value.expected("the number of dimensions, such as 6");
            const std::int64_t count = value.integer(least, kMaxCount);
            if (count > kMaxDimensions) {
              value.fail(fmt::format("more than {} dimensions is more than the limit of {} routers",
                                     kMaxDimensions, kMaxRouters));
            }
            member = section.record(key, static_cast<unsigned>(count));
          }};
}

void TopologySection::read_links(RouterId routers,
                                 const std::function<void(RouterId, RouterId, Delay)>& set_delay) const {
  Json resolved = Json::array();
  const std::optional<Value> links = keys.take("links");
  for (const Value& item :
       links ? links->list("a list such as [{between: [0, 1], delay: 40}]") : std::vector<Value>()) {
    Section link = keys.nested(item, {"between", "delay", "rate"});
    const std::pair<RouterId, RouterId> ends =
        link.record("between", read_router_pair(link.require("between", "[0, 1]"), routers));
    const std::optional<Value> rate = link.take("rate");
    if (link.peek("delay") || !rate) {
      const Delay cycles = link.record("delay", delay_of(link.require("delay", "40")));
      link.blaming_keys([&] { set_delay(ends.first, ends.second, cycles); });
    }
    if (rate) {
      if (!scenario.fabric.rates.between
               .emplace(std::minmax(ends.first, ends.second), keys.units().rate(*rate, LinkRates::kLeast))
               .second)
        rate->fail(
            fmt::format("the link between routers {} and {} is given a rate twice", ends.first, ends.second));
      link.record("rate", rate_as_given(*rate));
    }
    resolved.push_back(link.resolved());
  }
  keys.record("links", resolved);
}

void TopologySection::check_rated_links(const Topology& topology) const {
  if (scenario.fabric.rates.between.empty()) return;
  const Arcs arcs(topology);
  for (const Value& item : keys.at("links").list("a list")) {
    const Value between = item.child(*item.node().find("between"));
    const std::pair<RouterId, RouterId> ends = read_router_pair(between, topology.routers());
    if (!arcs.leads(ends.first, ends.second) && !arcs.leads(ends.second, ends.first))
      between.blaming([&] { refuse_unlinked("between", ends.first, ends.second); });
  }
}

std::vector<Delay> TopologySection::listed_terminal_delays(std::size_t terminals) const {
  if (!keys.at(kTerminalDelay).is_list()) return {};
  return one_or_each(keys, kTerminalDelay, terminals, "terminals",
                     [this](const Value& value) { return delay_of(value); });
}

std::shared_ptr<const Topology> TopologySection::tabulate(Network network, const std::string& description,
                                                          std::string_view size_key) const {
  customise(network, network.terminals().size());
  return keys.at(size_key).blaming(
      [&] { return std::make_shared<Graph>(std::move(network), description, Damage{}, spare_memory()); });
}

}  // namespace flitwave
