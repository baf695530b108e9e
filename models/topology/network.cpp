#include "flitwave/models/topology/network.hpp"

#include <fmt/format.h>

#include "flitwave/models/topology/requirements.hpp"

namespace flitwave {

Network::Network(const Topology& topology) : routers_(topology.routers()), tiers_(topology.tiers()) {
  for (RouterId router = 0; router < routers(); ++router)
    routers_[router].outputs.resize(topology.ports(router));
  for (TerminalId id = 0; id < topology.terminals(); ++id)
    add_terminal({topology.injection(id), topology.ejection(id), topology.terminal_delay(id)});
  topology.for_each_link(
      [&](Address from, const Wire& wire) { connect(from, wire.to, wire.delay, wire.tier); });
}

void Network::attach(RouterId sends_into, RouterId receives_from, const TerminalParams& terminals) {
  require_delay("terminal_delay", terminals.delay);
  for (unsigned local = 0; local < terminals.per_router; ++local)
    add_terminal({next_input(sends_into), next_output(receives_from), terminals.delay});
}

void Network::attach_to_all(const TerminalParams& terminals) {
  for (RouterId router = 0; router < routers(); ++router) attach(router, router, terminals);
}

void Network::link(RouterId from, RouterId to, Delay delay, Tier tier) {
  connect(next_output(from), next_input(to), delay, tier);
}

void Network::join(RouterId a, RouterId b, Delay delay, Tier tier) {
  link(a, b, delay, tier);
  link(b, a, delay, tier);
}

void Network::connect(Address from, Address to, Delay delay, Tier tier) {
  require_delay("link_delay", delay);
  occupy(from, {.kind = Wire::Kind::router, .to = to, .delay = delay, .tier = tier}, to);
  tiers_ = std::max(tiers_, tier + 1U);
}

void Network::set_link_delay(RouterId a, RouterId b, Delay delay) {
  require_delay("delay", delay);
  if (!links(a, b) && !links(b, a)) refuse_unlinked("between", a, b);
  for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)}) {
    for (Wire& wire : routers_[from].outputs) {
      if (wire.to_router() && wire.to.router == to) wire.delay = delay;
    }
  }
  if (!overridden_.insert(pair_key(a, b)).second) refuse_second_delay(a, b);
}

void Network::set_terminal_delay(TerminalId terminal, Delay delay) {
  require_delay("terminal_delay", delay);
  const Address output = terminals_.at(terminal).ejection;
  terminals_[terminal].delay = routers_[output.router].outputs[output.port].delay = delay;
}

void Network::occupy(Address output, const Wire& wire, Address input) {
  for (const Address end : {output, input}) {
    if (end.port < kMaxPorts) continue;
    throw ParameterError("edges",
                         fmt::format("router {} would have more than the limit of {} ports, those of its "
                                     "terminals included",
                                     end.router, kMaxPorts));
  }
  std::vector<Wire>& outputs = routers_[output.router].outputs;
  if (outputs.size() <= output.port) outputs.resize(output.port + 1U);
  outputs[output.port] = wire;
  Port& inputs = routers_[input.router].inputs;
  inputs = std::max(inputs, static_cast<Port>(input.port + 1));
}

void Network::add_terminal(const Terminal& terminal) {
  const auto id = static_cast<TerminalId>(terminals_.size());
  occupy(terminal.ejection, {.kind = Wire::Kind::terminal, .to = {}, .terminal = id, .delay = terminal.delay},
         terminal.injection);
  terminals_.push_back(terminal);
}

}  // namespace flitwave
