#include "flitwave/hw/fabric/fabric_params.hpp"

#include <fmt/format.h>

#include "flitwave/models/core/parameter_error.hpp"

namespace flitwave {

namespace {

void validate_rates(const LinkRates& rates, const RouterParams& router, const Topology& topology) {
  if (!rates.tiers.empty() && rates.tiers.size() != topology.tiers()) {
    throw ParameterError("rates", fmt::format("expected a rate for each of the {} tiers of links, found {}",
                                              topology.tiers(), rates.tiers.size()));
  }
  rates.for_each([&](double rate) {
    const bool in_range = rate >= LinkRates::kLeast && rate <= 1;
    if (!in_range) {
      throw ParameterError("rates",
                           fmt::format("expected a link's rate from {} to 1 flit per cycle, found {}",
                                       LinkRates::kLeast, rate));
    }
    if (rate < 1 && !router.traits().uses_credits)
      throw ParameterError("rates", "a deflection switch cannot hold a flit back for a slow link");
  });
}

}  // namespace

LinkSpec FabricParams::link_from(RouterId from, const Wire& wire) const {
  const double rate = rates.of(from, wire);
  LinkSpec link{router.output_timing(wire.delay, rate), rate, router.buffer_depth(wire, rate)};
  const auto receiver = wire.to_router() ? receivers.end() : receivers.find(wire.terminal);
  if (receiver != receivers.end()) link.depth = receiver->second.buffer_flits.value_or(link.depth);
  return link;
}

/// A terminal has one output stage, and none for credits.
LinkSpec FabricParams::injection_link(TerminalId terminal) const {
  const Wire back{.kind = Wire::Kind::terminal, .delay = routing->topology().terminal_delay(terminal)};
  return {{1, back.delay, 0, serialisation_delay(rates.terminals)},
          rates.terminals,
          router.buffer_depth(back, rates.terminals)};
}

LinkSpec FabricParams::ejection_link(TerminalId terminal) const {
  const Address from = routing->topology().ejection(terminal);
  return link_from(from.router, routing->topology().output(from));
}

double FabricParams::receive_rate(TerminalId terminal) const {
  const auto listed = receivers.find(terminal);
  return std::min(rates.terminals, listed == receivers.end() ? 1 : listed->second.rate);
}

void FabricParams::validate() const {
  if (!routing) throw ParameterError("routing", "the fabric has no routing");
  router.validate(*routing);
  const Topology& topology = routing->topology();
  validate_rates(rates, router, topology);
  for (const Address from : dead_links) {
    if (from.router >= topology.routers() || from.port >= topology.ports(from.router))
      throw ParameterError("dead_links",
                           fmt::format("there is no port {} of router {}", from.port, from.router));
  }
  if (!router.traits().keeps_flit_order && !dead_links.empty())
    throw ParameterError("dead_links", "deflection switches cannot lose part of a packet");
  const TerminalId terminals = topology.terminals();
  for (const auto& [terminal, receiver] : receivers) {
    if (terminal >= terminals) {
      throw ParameterError("receivers", fmt::format("expected a receiver's terminal from 0 to {}, found {}",
                                                    terminals - 1, terminal));
    }
    validate(receiver);
  }
}

void FabricParams::validate(const ReceiverParams& receiver) const {
  if (!router.traits().uses_credits)
    throw ParameterError("receivers", "deflection switches have no credits for a receiver to withhold");
  const bool rate_in_range = receiver.rate >= ReceiverParams::kLeastRate && receiver.rate <= 1;
  if (!rate_in_range) {
    throw ParameterError("rate", fmt::format("expected a rate from {:f} to 1 flit per cycle, found {}",
                                             ReceiverParams::kLeastRate, receiver.rate));
  }
  if (!receiver.buffer_flits) return;
  if (*receiver.buffer_flits < 1 || *receiver.buffer_flits > kMaxFlits) {
    throw ParameterError("buffer_flits",
                         fmt::format("expected a receiver's buffer_flits from 1 to {}, found {}", kMaxFlits,
                                     *receiver.buffer_flits));
  }
  if (router.moves_whole_packets() && *receiver.buffer_flits < router.longest_packet) {
    throw ParameterError(
        "buffer_flits",
        fmt::format("{} needs a receiver's buffer of at least {} flits, to hold the longest packet; found {}",
                    name_of(kSwitchings, router.switching), router.longest_packet, *receiver.buffer_flits));
  }
}

}  // namespace flitwave
