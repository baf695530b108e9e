#include "flitwave/tb/sim/steady_state.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "flitwave/hw/fabric/latency_bound.hpp"

namespace flitwave {
namespace {

Cycle fill_time_of(const Traffic& traffic, Cycle one_way) {
  Cycle longest = one_way;
  for (const Flow& flow : traffic.flows) {
    if (flow.reply) longest = std::max(longest, 2 * one_way + flow.reply->delay);
  }
  return longest;
}

}  // namespace

SteadyState::SteadyState(const Scenario& of, std::optional<Bottleneck> most_loaded)
    : scenario(of),
      lone_latency(lone_latency_bound(of.fabric)),
      fill_time(fill_time_of(of.traffic, lone_latency)),
      largest_clump(clump_flits(*std::ranges::max_element(of.traffic.flows, {}, clump_flits))),
      adaptive(of.fabric.routing->traits().adaptive() || of.fabric.router.traits().deflects),
      bottleneck(std::move(most_loaded)) {}

double clump_flits(const Flow& flow) {
  const double packet = flow.longest_packet();
  if (!flow.burst) return packet;
  const double off_share = 1 - flow.burst->duty();
  const double burst_flits = flow.load / flow.burst->duty() * flow.burst->on_cycles;
  return packet + 2 * burst_flits * off_share * off_share;
}

std::string flow_name(const std::string& name) { return name.empty() ? "all traffic" : "flow " + name; }

std::string link_name(const LinkStats& link) {
  return fmt::format("the link from router {} to {}", link.from.router, link.to);
}

}  // namespace flitwave
