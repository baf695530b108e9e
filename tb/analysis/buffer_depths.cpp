#include "flitwave/tb/analysis/buffer_depths.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "flitwave/tb/io/text.hpp"

namespace flitwave {

BufferDepths buffer_depths(const FabricParams& fabric) {
  const Topology& topology = fabric.routing->topology();
  BufferDepths depths{.least = fabric.injection_link(0).depth,
                      .tiers = std::vector<FlitCount>(topology.tiers())};
  const auto count = [&](FlitCount depth, FlitCount& deepest_of_its_kind) {
    depths.least = std::min(depths.least, depth);
    depths.most = std::max(depths.most, depth);
    deepest_of_its_kind = std::max(deepest_of_its_kind, depth);
  };
  for (TerminalId id = 0; id < topology.terminals(); ++id)
    count(fabric.injection_link(id).depth, depths.terminals);
  if (!fabric.router.traits().uses_credits) return depths;
  topology.for_each_link([&](Address from, const Wire& wire) {
    count(fabric.link_from(from.router, wire).depth, depths.tiers[wire.tier]);
  });
  if (fabric.router.has_output_queues() && !fabric.router.output_fifo_flits)
    depths.output = fabric.router.output_buffer_depth();
  return depths;
}

Json buffer_depths_json(const BufferDepths& depths) {
  return {{"min", depths.least},
          {"max", depths.most},
          {"terminals", depths.terminals},
          {"dimensions", depths.tiers},
          {"output", depths.output ? Json(*depths.output) : Json()}};
}

std::string buffer_depths_text(const Json& depths) {
  std::string text = counted(depths["max"], "flit") + " per VC";
  if (depths["min"] != depths["max"]) {
    text = fmt::format("{} to {} (up to {} from terminals; {} by tier of links)", depths["min"].dump(), text,
                       depths["terminals"].dump(),
                       fmt::join(depths["dimensions"].get<std::vector<FlitCount>>(), ", "));
  }
  return depths["output"].is_null() ? text
                                    : fmt::format("{}, and {} at the outputs", text, depths["output"].dump());
}

}  // namespace flitwave
