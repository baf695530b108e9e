#include "flitwave/tb/scenario/sections/topology_section.hpp"

#include <fmt/format.h>

#include "flitwave/models/topology/graph.hpp"

namespace flitwave {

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

Key SharedKeys::delay(std::string_view key, Delay& member) const {
  return {key, [this, key, &member](Section& section, auto) {
            const std::optional<Value> value = section.take(key);
            member = section.record(key, value ? read_delay(*value, clock_picoseconds) : member);
          }};
}

Key SharedKeys::link_delays(std::vector<Delay>& member, const unsigned& count, std::string_view things,
                            unsigned fewer) const {
  return {"link_delay", [this, &member, &count, things, fewer](Section& section, std::string_view key) {
            member = one_or_each(section, key, count - fewer, things,
                                 [this](const Value& value) { return read_delay(value, clock_picoseconds); });
          }};
}

KeyTable SharedKeys::terminals(TerminalParams& member) const {
  member.per_router = usual_terminals;
  return {{"terminals_per_router", member.per_router, 1, kMaxPorts}, terminal_delay(member.delay)};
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

std::shared_ptr<const Topology> TopologySection::tabulate(Network network, const std::string& description,
                                                          std::string_view size_key) const {
  override_links(network);
  return keys.at(size_key).blaming(
      [&] { return std::make_shared<Graph>(std::move(network), description, Damage{}, spare_memory()); });
}

}  // namespace flitwave
