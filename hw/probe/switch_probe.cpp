#include "flitwave/hw/probe/switch_probe.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "flitwave/hw/probe/activity.hpp"

namespace flitwave {
namespace {

constexpr unsigned kWeightBits = 48;

}  // namespace

SwitchProbe::SwitchProbe(Switch& router)
    : router_(router), ports_(router.ports()), coming_(router.ports()), vcs_(router.inputs().size()) {
  router_.add_observer(*this);
}

SwitchProbe::~SwitchProbe() { router_.remove_observer(*this); }

std::vector<Signal> SwitchProbe::signals() const {
  std::vector<Signal> signals;
  for (Port port = 0; port < router_.ports(); ++port) {
    if (!router_.credits().connected(port) && router_.inputs().use(port, 0).capacity == 0) continue;
    add_port_signals(port, signals);
    for (Vc vc = 0; vc < router_.context().params.vcs; ++vc) add_vc_signals(port, vc, signals);
  }
  return signals;
}

void SwitchProbe::add_port_signals(Port port, std::vector<Signal>& signals) const {
  const std::string scope = scope_of({router_.id(), port});
  const unsigned vcs = router_.context().params.vcs;
  const auto add = [&](std::string_view side, std::string_view name, unsigned width,
                       const SignalValue& value) {
    signals.push_back({fmt::format("{}.{}_{}", scope, side, name), width, &value});
  };
  const auto add_link = [&](std::string_view side, const LinkSignals& link, const SignalValue& credit) {
    link.list(router_.context(), fmt::format("{}.{}_", scope, side), signals);
    add(side, "credit", vcs, credit);
  };
  const PortSignals& values = ports_[port];
  add_link("in", values.in, values.in_credit);
  add("vc", "request", vcs, values.vc_request);
  add("vc", "grant", vcs, values.vc_grant);
  add("switch", "request", vcs, values.switch_request);
  add("switch", "grant", vcs, values.switch_grant);
  add("crossbar", "select", bits_for(router_.ports() - 1), values.crossbar_select);
  add_link("out", values.out, values.out_credit);
}

void SwitchProbe::add_vc_signals(Port port, Vc vc, std::vector<Signal>& signals) const {
  const std::string scope = scope_of({router_.id(), port}, vc);
  const auto add = [&](std::string_view name, unsigned width, const SignalValue& value) {
    signals.push_back({fmt::format("{}.{}", scope, name), width, &value});
  };
  const Routing& routing = *router_.context().routing;
  const VcIndex index = router_.inputs().index_of(port, vc);
  const VcSignals& values = vcs_[index];
  add("state", 3, values.state);
  add("occupancy", bits_for(router_.inputs()[index].ring_size), values.occupancy);
  add("packet", kPacketBits, values.held.packet);
  add("route", bits_for(router_.ports() - 1), values.held.route);
  add("output_vc", bits_for(router_.context().params.vcs - 1), values.held.output_vc);
  if (routing.traits().adaptive()) {
    add("minimal_weight", kWeightBits, values.held.minimal_weight);
    add("detour_weight", kWeightBits, values.held.detour_weight);
    add("detour", 1, values.held.detour);
  }
  if (routing.traits().intermediates != Intermediates::never) {
    add("intermediate", bits_for(routing.topology().routers() - 1), values.held.intermediate);
  }
  add("credits", bits_for(router_.credits().room(port, vc)), values.credits);
  add("output_busy", 1, values.output_busy);
}

void SwitchProbe::sample() {
  if (!std::exchange(ran_, false)) read_vcs({});
  play_departures();
  for (Port port = 0; port < router_.ports(); ++port) {
    coming_[port].in_credit = ports_[port].switch_grant;  // a credit enters its wire a cycle after the grant
    ports_[port] = std::exchange(coming_[port], {});
  }
}

void SwitchProbe::play_departures() {
  const RouterParams& params = router_.context().params;
  while (!to_crossbar_.empty() &&
         to_crossbar_.front().granted + params.pipeline.switch_alloc <= router_.now()) {
    const Departure departure = to_crossbar_.pop();
    coming_[departure.output].crossbar_select = departure.input;
    to_wire_.push(departure);
  }
  while (!to_wire_.empty() && to_wire_.front().granted + params.output_delay() <= router_.now()) {
    const Departure departure = to_wire_.pop();
    coming_[departure.output].out = departure.flit;
  }
}

void SwitchProbe::flit_arrived(const Switch& /*router*/, Port port, Flit flit) {
  coming_[port].in = LinkSignals::of(router_.context(), flit);
}

void SwitchProbe::credit_arrived(const Switch& /*router*/, Port port, Vc vc) {
  coming_[port].out_credit |= bit(vc);
}

void SwitchProbe::routed(const Switch& router, VcIndex input, std::span<const Candidate> candidates) {
  const InputVc& vc = router.inputs()[input];
  const Packet& packet = router.packet_at(vc);
  PacketSignals& held = vcs_[input].held = {.packet = packet.message.id, .route = vc.output};
  if (packet.header.intermediate != kNoRouter) held.intermediate = packet.header.intermediate;
  for (const Candidate& candidate : candidates) {
    SignalValue& lightest = candidate.detour() ? held.detour_weight : held.minimal_weight;
    lightest = std::min(lightest, static_cast<SignalValue>(std::llround(candidate.weight)));
    if (candidate.chosen) held.detour = candidate.detour() ? 1 : 0;
  }
}

void SwitchProbe::allocated(const Switch& router, std::span<const Crossing> grants) {
  ran_ = true;
  read_vcs(grants);
  for (const Crossing& grant : grants) {
    const InputVc& vc = router.inputs()[grant.index];
    Flit flit = vc.front_flit();
    flit.vc = vc.output_vc;
    to_crossbar_.push({router.now(), vc.input, vc.output, LinkSignals::of(router_.context(), flit)});
  }
}

void SwitchProbe::read_vcs(std::span<const Crossing> grants) {
  for (std::size_t index = 0; index < vcs_.size(); ++index) read_vc(static_cast<VcIndex>(index), grants);
}

void SwitchProbe::read_vc(VcIndex index, std::span<const Crossing> grants) {
  const InputVc& vc = router_.inputs()[index];
  const Activity activity = activity_of(router_, index, grants);
  VcSignals& values = vcs_[index];
  values.state = static_cast<SignalValue>(activity);
  values.occupancy = vc.count;
  values.credits = router_.credits().room(vc.input, vc.vc);
  values.output_busy = (~router_.credits().free_vcs(vc.input) >> vc.vc) & 1U;
  if (vc.state == VcState::idle) {
    values.held = {};
    return;
  }

  const bool won_vc = vc.state == VcState::active && values.held.output_vc == kNoValue;
  if (won_vc) values.held.output_vc = vc.output_vc;
  const auto mark_if = [&](bool condition, SignalValue& mask) { mask |= SignalValue{condition} << vc.vc; };
  PortSignals& port = coming_[vc.input];
  mark_if(won_vc || activity == Activity::no_vc, port.vc_request);
  mark_if(won_vc, port.vc_grant);
  mark_if(activity == Activity::moving || activity == Activity::lost_switch, port.switch_request);
  mark_if(activity == Activity::moving, port.switch_grant);
}

void SwitchProbe::was_reset(const Switch& /*router*/) {
  std::ranges::fill(ports_, PortSignals{});
  std::ranges::fill(coming_, PortSignals{});
  to_crossbar_.clear();
  to_wire_.clear();
  ran_ = false;
}

}  // namespace flitwave
