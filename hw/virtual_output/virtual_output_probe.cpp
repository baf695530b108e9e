#include "flitwave/hw/virtual_output/virtual_output_probe.hpp"

namespace flitwave {

VirtualOutputProbe::VirtualOutputProbe(const ProbeSite& site, const VirtualOutputCore& core)
    : VcProbe(site, core.credits()),
      core_(core),
      pairs_(std::size_t{core.inputs().ports()} * core.inputs().ports()),
      shown_(core.inputs().ports()) {}

void VirtualOutputProbe::add_own_scopes(Address port, std::vector<Signal>& signals) const {
  const std::uint64_t capacity = std::uint64_t{input_capacity(port.port)} * site_.config.router.vcs;
  for (Port output = 0; capacity > 0 && output < shown_.size(); ++output) {
    if (core_.credits().connected(output))
      list(pairs_[port.port * shown_.size() + output], scope_towards(port, output) + '.', capacity, signals);
  }
}

bool VirtualOutputProbe::shown_before(const Queue& queue, const Queue* other) const {
  const auto order = [&](const Queue& each) {
    return std::pair(core_.activity_of(each, now()) != Activity::moving, each.front().ready_at);
  };
  return other == nullptr || order(queue) < order(*other);
}

/// The routing's weights stay those of the latest head to arrive.
void VirtualOutputProbe::read_vc(VcIndex index, VcSignals& values) {
  const unsigned vcs = site_.config.router.vcs;
  const auto input = static_cast<Port>(index / vcs);
  if (index % vcs == 0) read_pairs(input);
  const Queue* shown = nullptr;
  for (const Queue& queue : core_.inputs().queues(input)) {
    if (queue.crossing.index == index && shown_before(queue, shown)) shown = &queue;
  }
  values.occupancy = core_.inputs().flits(index);
  values.state =
      static_cast<SignalValue>(shown == nullptr ? Activity::idle : core_.activity_of(*shown, now()));
  if (shown == nullptr) {
    values.held = {};
    return;
  }
  values.held.packet = site_.packets[shown->front().packet].message.id;
  values.held.route = shown->crossing.output;
  values.held.output_vc = shown->output_vc ? *shown->output_vc : kNoValue;
}

void VirtualOutputProbe::read_pairs(Port input) {
  const std::span<QueueSignals> row = std::span(pairs_).subspan(input * shown_.size(), shown_.size());
  std::ranges::fill(row, QueueSignals{});
  std::ranges::fill(shown_, nullptr);
  for (const Queue& queue : core_.inputs().queues(input)) {
    const Port output = queue.crossing.output;
    row[output].occupancy += queue.flits;
    if (!shown_before(queue, shown_[output])) continue;
    shown_[output] = &queue;
    row[output].state = static_cast<SignalValue>(core_.activity_of(queue, now()));
    row[output].packet = site_.packets[queue.front().packet].message.id;
  }
}

}  // namespace flitwave
