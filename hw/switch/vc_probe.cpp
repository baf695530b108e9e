#include "flitwave/hw/switch/vc_probe.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace flitwave {
namespace {

constexpr unsigned kWeightBits = 48;
constexpr unsigned kStateBits = 4;

}  // namespace

VcProbe::VcProbe(const ProbeSite& site, const CreditCounters& credits)
    : Probe(site),
      credits_(credits),
      params_(site.config.router),
      ports_(credits.ports()),
      coming_(ports_.size()),
      vcs_(ports_.size() * params_.vcs) {}

std::vector<Signal> VcProbe::signals() const {
  std::vector<Signal> signals;
  for (Port port = 0; port < credits_.ports(); ++port) {
    if (!credits_.connected(port) && input_capacity(port) == 0) continue;
    add_port_signals(port, signals);
    for (Vc vc = 0; vc < params_.vcs; ++vc) add_vc_signals(port, vc, signals);
    add_own_scopes({site_.id, port}, signals);
  }
  return signals;
}

void VcProbe::add_port_signals(Port port, std::vector<Signal>& signals) const {
  const std::string scope = scope_of({site_.id, port});
  const unsigned vcs = params_.vcs;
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
  if (params_.speculative) add("switch", "speculation", vcs, values.switch_speculation);
  add("switch", "grant", vcs, values.switch_grant);
  if (!params_.has_output_queues())
    add("crossbar", "select", bits_for(ports_.size() - 1), values.crossbar_select);
  add_link("out", values.out, values.out_credit);
}

void VcProbe::add_vc_signals(Port port, Vc vc, std::vector<Signal>& signals) const {
  const std::string scope = scope_of({site_.id, port}, vc);
  const auto add = [&](std::string_view name, unsigned width, const SignalValue& value) {
    signals.push_back({fmt::format("{}.{}", scope, name), width, &value});
  };
  const Routing& routing = *site_.config.routing;
  const VcSignals& values = vcs_[port * params_.vcs + vc];
  add("state", kStateBits, values.state);
  add("occupancy", bits_for(input_capacity(port)), values.occupancy);
  add("packet", kPacketBits, values.held.packet);
  add("route", bits_for(ports_.size() - 1), values.held.route);
  add("output_vc", bits_for(params_.vcs - 1), values.held.output_vc);
  if (routing.traits().adaptive()) {
    add("minimal_weight", kWeightBits, values.held.minimal_weight);
    add("detour_weight", kWeightBits, values.held.detour_weight);
    add("detour", 1, values.held.detour);
  }
  if (routing.traits().intermediates != Intermediates::never) {
    add("intermediate", bits_for(routing.topology().routers() - 1), values.held.intermediate);
  }
  add("credits", bits_for(credits_.room(port, vc)), values.credits);
  add("output_busy", 1, values.output_busy);
  add_own_vc_signals({site_.id, port}, vc, signals);
}

void VcProbe::list(const QueueSignals& queue, const std::string& prefix, std::uint64_t capacity,
                   std::vector<Signal>& signals) {
  signals.push_back({prefix + "state", kStateBits, &queue.state});
  signals.push_back({prefix + "occupancy", bits_for(capacity), &queue.occupancy});
  signals.push_back({prefix + "packet", kPacketBits, &queue.packet});
}

void VcProbe::sample() {
  if (!std::exchange(ran_, false)) read_vcs();  // the switch is asleep
  play_departures();
  for (Port port = 0; port < credits_.ports(); ++port) {
    coming_[port].in_credit = ports_[port].switch_grant;  // a credit enters its wire a cycle after the grant
    ports_[port] = std::exchange(coming_[port], {});
  }
}

void VcProbe::play_departures() {
  while (!to_crossbar_.empty() && to_crossbar_.front().granted + params_.pipeline.switch_alloc <= now()) {
    const Leaving departure = to_crossbar_.pop();
    coming_[departure.output].crossbar_select = departure.input;
    to_wire_.push(departure);
  }
  while (!to_wire_.empty() && to_wire_.front().granted + params_.output_delay() <= now()) {
    const Leaving departure = to_wire_.pop();
    coming_[departure.output].out = departure.flit;
  }
}

void VcProbe::flit_arrived(RouterId /*router*/, Port port, Flit flit) { coming_[port].in = signals_of(flit); }

void VcProbe::credit_arrived(RouterId /*router*/, Port port, Vc vc) { coming_[port].out_credit |= bit(vc); }

void VcProbe::routed(RouterId /*router*/, Crossing route, PacketSlot slot,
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

void VcProbe::vcs_requested(RouterId /*router*/, std::span<const Bid> bids) {
  for (const Bid& bid : bids) coming_[bid.crossing.input].vc_request |= bit(bid.crossing.vc);
}

void VcProbe::vc_granted(RouterId /*router*/, Crossing route, PacketSlot /*slot*/, Vc output_vc) {
  coming_[route.input].vc_grant |= bit(route.vc);
  vcs_[route.index].held.output_vc = output_vc;
}

void VcProbe::switch_requested(RouterId /*router*/, std::span<const Bid> bids) {
  for (const auto& [crossing, speculative] : bids) {
    coming_[crossing.input].switch_request |= bit(crossing.vc);
    if (speculative) coming_[crossing.input].switch_speculation |= bit(crossing.vc);
  }
}

void VcProbe::switch_granted(RouterId /*router*/, std::span<const Crossing> grants) {
  for (const Crossing& grant : grants) coming_[grant.input].switch_grant |= bit(grant.vc);
  if (!std::exchange(ran_, true)) return read_vcs();
  // A VC shows the cycle's first step, unless it moves a flit in a later one.
  for (const Crossing& grant : grants) read_vc(grant.index, vcs_[grant.index]);
}

void VcProbe::departed(RouterId /*router*/, const Departure& departure) {
  if (params_.has_output_queues()) return;
  to_crossbar_.push({now(), departure.input, departure.output, signals_of(departure.flit)});
}

void VcProbe::left_output_queue(RouterId /*router*/, Port port, Flit flit) {
  to_wire_.push({now(), 0, port, signals_of(flit)});
}

void VcProbe::read_vcs() {
  for (Port port = 0; port < credits_.ports(); ++port) {
    for (Vc vc = 0; vc < params_.vcs; ++vc) {
      const auto index = static_cast<VcIndex>(port * params_.vcs + vc);
      read_vc(index, vcs_[index]);
      vcs_[index].credits = credits_.room(port, vc);
      vcs_[index].output_busy = (~credits_.free_vcs(port) >> vc) & 1U;
    }
  }
}

void VcProbe::was_reset(RouterId /*router*/) {
  std::ranges::fill(ports_, PortSignals{});
  std::ranges::fill(coming_, PortSignals{});
  to_crossbar_.clear();
  to_wire_.clear();
  ran_ = false;
}

}  // namespace flitwave
