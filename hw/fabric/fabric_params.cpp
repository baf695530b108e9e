#include "flitwave/hw/fabric/fabric_params.hpp"

#include <fmt/format.h>

#include "flitwave/models/core/parameter_error.hpp"

namespace flitwave {

double FabricParams::receive_rate(TerminalId terminal) const {
  const auto listed = receivers.find(terminal);
  return listed == receivers.end() ? 1 : listed->second.rate;
}

FlitCount FabricParams::receive_buffer_flits(TerminalId terminal) const {
  const FlitCount usual = router.buffer_depth(routing->topology().terminal_delay(terminal));
  const auto listed = receivers.find(terminal);
  return listed == receivers.end() ? usual : listed->second.buffer_flits.value_or(usual);
}

void FabricParams::validate() const {
  if (!routing) throw ParameterError("routing", "the fabric has no routing");
  router.validate(*routing);
  const Topology& topology = routing->topology();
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
