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

Delay TopologySection::delay(std::string_view key) const {
  const std::optional<Value> value = keys.take(key);
  return keys.record<Delay>(key, value ? delay_of(*value) : 1);
}

TerminalParams TopologySection::terminals() const {
  return {keys.integer("terminals_per_router", usual_terminals, 1, kMaxPorts), delay("terminal_delay")};
}

unsigned TopologySection::required(std::string_view key, unsigned example, unsigned least,
                                   unsigned most) const {
  return keys.record(key,
                     static_cast<unsigned>(keys.require(key, std::to_string(example)).integer(least, most)));
}

unsigned TopologySection::dimensions(unsigned least) const {
  const Value value = keys.require("dimensions", "6");
  if (value.is_list()) value.expected("the number of dimensions, such as 6");
  const std::int64_t count = value.integer(least, kMaxCount);
  if (count > kMaxDimensions)
    value.fail(fmt::format("more than {} dimensions is more than the limit of {} routers", kMaxDimensions,
                           kMaxRouters));
  return keys.record("dimensions", static_cast<unsigned>(count));
}

std::shared_ptr<const Topology> TopologySection::tabulate(Network network, const std::string& description,
                                                          std::string_view size_key) const {
  override_links(network);
  return keys.at(size_key).blaming(
      [&] { return std::make_shared<Graph>(std::move(network), description, Damage{}, spare_memory()); });
}

}  // namespace flitwave
