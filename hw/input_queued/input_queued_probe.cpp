#include "flitwave/hw/input_queued/input_queued_probe.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace flitwave {
namespace {

constexpr unsigned kWeightBits = 48;

}  // namespace

InputQueuedProbe::InputQueuedProbe(const ProbeSite& site, const QueueInspector& core)
    : Probe(site),
      core_(core),
      ports_(core.inputs.ports()),
      coming_(ports_.size()),
      vcs_(core.inputs.size()) {}

std::vector<Signal> InputQueuedProbe::signals() const {
  std::vector<Signal> signals;
  for (Port port = 0; port < core_.inputs.ports(); ++port) {
    if (!core_.credits.connected(port) && core_.inputs.port(port).capacity == 0) continue;
    add_port_signals(port, signals);
    for (Vc vc = 0; vc < core_.params.vcs; ++vc) add_vc_signals(port, vc, signals);
  }
  return signals;
}

void InputQueuedProbe::add_port_signals(Port port, std::vector<Signal>& signals) const {
  const std::string scope = scope_of({site_.id, port});
  const unsigned vcs = core_.params.vcs;
  const auto add = [&](std::string_view side, std::string_view name, unsigned width,
                       const SignalValue& value) {
    signals.push_back({fmt::format("{}.{}_{}", scope, side, name), width, &value});
  };
  const auto add_link = [&](std::string_view side, const LinkSignals& link, const SignalValue& credit) {
    list(link, fmt::format("{}.{}_", scope, side), signals);
    add(side, "credit", vcs, credit);
  };
  const PortSignals& values = ports_[port];
  add_link("in", values.in, values.in_credit);
  add("vc", "request", vcs, values.vc_request);
  add("vc", "grant", vcs, values.vc_grant);
  add("switch", "request", vcs, values.switch_request);
  if (core_.params.speculative) add("switch", "speculation", vcs, values.switch_speculation);
  add("switch", "grant", vcs, values.switch_grant);
  add("crossbar", "select", bits_for(ports_.size() - 1), values.crossbar_select);
  add_link("out", values.out, values.out_credit);
}

void InputQueuedProbe::add_vc_signals(Port port, Vc vc, std::vector<Signal>& signals) const {
  const std::string scope = scope_of({site_.id, port}, vc);
  const auto add = [&](std::string_view name, unsigned width, const SignalValue& value) {
    signals.push_back({fmt::format("{}.{}", scope, name), width, &value});
  };
  const Routing& routing = *site_.config.routing;
  const VcIndex index = core_.inputs.index_of(port, vc);
  const VcSignals& values = vcs_[index];
  add("state", 3, values.state);
  add("occupancy", bits_for(core_.inputs[index].capacity()), values.occupancy);
  add("packet", kPacketBits, values.held.packet);
  add("route", bits_for(ports_.size() - 1), values.held.route);
  add("output_vc", bits_for(core_.params.vcs - 1), values.held.output_vc);
  if (routing.traits().adaptive()) {
    add("minimal_weight", kWeightBits, values.held.minimal_weight);
    add("detour_weight", kWeightBits, values.held.detour_weight);
    add("detour", 1, values.held.detour);
  }
  if (routing.traits().intermediates != Intermediates::never) {
    add("intermediate", bits_for(routing.topology().routers() - 1), values.held.intermediate);
  }
  add("credits", bits_for(core_.credits.room(port, vc)), values.credits);
  add("output_busy", 1, values.output_busy);
}

void InputQueuedProbe::sample() {
  if (!std::exchange(ran_, false)) read_vcs();  // the switch is asleep
  play_departures();
  for (Port port = 0; port < core_.inputs.ports(); ++port) {
    coming_[port].in_credit = ports_[port].switch_grant;  // a credit enters its wire a cycle after the grant
    ports_[port] = std::exchange(coming_[port], {});
  }
}

void InputQueuedProbe::play_departures() {
  const RouterParams& params = core_.params;
  while (!to_crossbar_.empty() && to_crossbar_.front().granted + params.pipeline.switch_alloc <= now()) {
    const Leaving departure = to_crossbar_.pop();
    coming_[departure.output].crossbar_select = departure.input;
    to_wire_.push(departure);
  }
  while (!to_wire_.empty() && to_wire_.front().granted + params.output_delay() <= now()) {
    const Leaving departure = to_wire_.pop();
    coming_[departure.output].out = departure.flit;
  }
}

void InputQueuedProbe::flit_arrived(RouterId /*router*/, Port port, Flit flit) {
  coming_[port].in = signals_of(flit);
}

void InputQueuedProbe::credit_arrived(RouterId /*router*/, Port port, Vc vc) {
  coming_[port].out_credit |= bit(vc);
}

void InputQueuedProbe::routed(RouterId /*router*/, Crossing route, PacketSlot slot,
                              std::span<const Candidate> candidates) {
  const Packet& packet = site_.packets[slot];
  PacketSignals& held = vcs_[route.index].held = {.packet = packet.message.id, .route = route.output};
  if (packet.header.intermediate != kNoRouter) held.intermediate = packet.header.intermediate;
  for (const Candidate& candidate : candidates) {
    SignalValue& lightest = candidate.detour() ? held.detour_weight : held.minimal_weight;
    lightest = std::min(lightest, static_cast<SignalValue>(std::llround(candidate.weight)));
    if (candidate.chosen) held.detour = candidate.detour() ? 1 : 0;
  }
}

void InputQueuedProbe::vcs_requested(RouterId /*router*/, std::span<const Bid> bids) {
  for (const Bid& bid : bids) coming_[bid.crossing.input].vc_request |= bit(bid.crossing.vc);
}

void InputQueuedProbe::vc_granted(RouterId /*router*/, Crossing route, Vc output_vc) {
  coming_[route.input].vc_grant |= bit(route.vc);
  vcs_[route.index].held.output_vc = output_vc;
}

void InputQueuedProbe::switch_requested(RouterId /*router*/, std::span<const Bid> bids) {
  for (const auto& [crossing, speculative] : bids) {
    coming_[crossing.input].switch_request |= bit(crossing.vc);
    if (speculative) coming_[crossing.input].switch_speculation |= bit(crossing.vc);
  }
}

void InputQueuedProbe::switch_granted(RouterId /*router*/, std::span<const Crossing> grants) {
  for (const Crossing& grant : grants) coming_[grant.input].switch_grant |= bit(grant.vc);
  ran_ = true;
  read_vcs();
}

void InputQueuedProbe::departed(RouterId /*router*/, const Departure& departure) {
  to_crossbar_.push({now(), departure.input, departure.output, signals_of(departure.flit)});
}

void InputQueuedProbe::read_vcs() {
  for (std::size_t index = 0; index < vcs_.size(); ++index) {
    const InputVc& vc = core_.inputs[index];
    VcSignals& values = vcs_[index];
    values.state = static_cast<SignalValue>(core_.activity_of(vc, now()));
    values.occupancy = vc.count();
    values.credits = core_.credits.room(vc.input(), vc.vc());
    values.output_busy = (~core_.credits.free_vcs(vc.input()) >> vc.vc()) & 1U;
    if (vc.state() == VcState::idle) values.held = {};
  }
}

void InputQueuedProbe::was_reset(RouterId /*router*/) {
  std::ranges::fill(ports_, PortSignals{});
  std::ranges::fill(coming_, PortSignals{});
  to_crossbar_.clear();
  to_wire_.clear();
  ran_ = false;
}

}  // namespace flitwave
