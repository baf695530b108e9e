#include "flitwave/hw/fabric/fabric.hpp"

#include <fmt/format.h>

#include "flitwave/hw/link/process.hpp"

namespace flitwave {
namespace {

const FabricParams& validated(const FabricParams& params) {
  params.validate();
  return params;
}

void report_to_kernel(const Fault& fault) {
  const std::string text =
      fmt::format("{}: {}, at router {} port {} in cycle {}", check_name(fault.check),
                  check_meaning(fault.check), fault.at.router, fault.at.port, fault.cycle);
  SC_REPORT_ERROR("flitwave/check", text.c_str());
}

}  // namespace

Fabric::Fabric(const sc_core::sc_module_name& name, const FabricParams& params)
    : sc_module(name),
      params_(validated(params)),
      context_(params.routing, params.router, params.seed, wires_),
      first_port_{0},
      injection_links_(topology().terminals()),
      switches_(bufferless() ? 0 : topology().routers()),
      deflection_switches_(bufferless() ? topology().routers() : 0) {
  context_.on_fault = report_to_kernel;
  wires_.clk_i(clk_i);
  wires_.rst_i(rst_i);

  const RouterId routers = topology().routers();
  for (RouterId id = 0; id < routers; ++id) first_port_.push_back(first_port_.back() + topology().ports(id));
  const std::vector<Feed> feeds = connect_links();
  for (RouterId built = 0; built < routers; ++built) {
    const RouterId id = params.build_in_reverse ? routers - 1 - built : built;
    const std::span<const Feed> inputs = std::span(feeds).subspan(first_port_[id], topology().ports(id));
    bufferless() ? build_deflection_switch(id, inputs) : build_switch(id, inputs);
  }

  FLITWAVE_HAS_PROCESS(Fabric);
  SC_METHOD(wake_for_reset);
  sensitive << rst_i.pos();
  dont_initialize();
  SC_METHOD(cycle);
  sensitive << clk_i.pos();
  dont_initialize();
}

// The kernel searches its list of ports from the back, so only the latest first takes less than quadratic
// time.
Fabric::~Fabric() {
  const auto tear_down = [this](auto& switches) {
    if (params_.build_in_reverse) std::ranges::reverse(switches);
    while (!switches.empty()) switches.pop_back();
  };
  tear_down(switches_);
  tear_down(deflection_switches_);
}

template <class Visit>
void Fabric::for_each_switch(Visit visit) const {
  for (const auto& each : switches_) visit(*each);
  for (const auto& each : deflection_switches_) visit(*each);
}

template <class Kind>
void Fabric::bind(Kind& built, std::span<const Feed> feeds) {
  built.clk_i(clk_i);
  built.rst_i(rst_i);
  for (Port port = 0; port < built.ports(); ++port) {
    built.links_i(feeds[port].link != nullptr ? *feeds[port].link : stubs_.emplace_back());
    built.links_o(link({built.id(), port}));
  }
}

/// Returns what feeds each input port.
std::vector<Fabric::Feed> Fabric::connect_links() {
  const RouterParams& params = context_.params;
  output_links_ = std::vector<Link>(first_port_.back());
  std::vector<Feed> feeds(first_port_.back());
  for (TerminalId terminal = 0; terminal < topology().terminals(); ++terminal) {
    const Address input = topology().injection(terminal);
    const Delay delay = topology().terminal_delay(terminal);
    injection_links_[terminal].connect(wires_, RouterParams::injection_timing(delay));
    link(topology().ejection(terminal)).connect(wires_, params.output_timing(delay));
    feeds[first_port_[input.router] + input.port] = {&injection_links_[terminal], params.buffer_behind(delay),
                                                     true};
  }
  topology().for_each_link([&](Address from, const Wire& wire) {
    link(from).connect(wires_, params.output_timing(wire.delay));
    feeds[first_port_[wire.to.router] + wire.to.port] = {&link(from), params.buffer_behind(wire.delay)};
  });
  for (const Address from : dead_links()) {
    if (const Wire wire = topology().output(from); wire.to_router())
      feeds[first_port_[wire.to.router] + wire.to.port] = {};
  }
  return feeds;
}

void Fabric::build_switch(RouterId id, std::span<const Feed> feeds) {
  const RouterParams& params = context_.params;
  const Port count = topology().ports(id);
  SwitchPorts ports{std::vector<FlitCount>(count), std::vector<FlitCount>(count), std::vector<Delay>(count)};
  bool chooses_by_congestion = context_.routing->traits().adaptive();
  RouterId previous = kNoRouter;
  for (Port port = 0; port < count; ++port) {
    const Wire wire = topology().output({id, port});
    ports.input_depths[port] = feeds[port].depth;
    if (wire.to_router()) ports.output_depths[port] = params.buffer_behind(wire.delay);
    if (wire.kind == Wire::Kind::terminal)
      ports.output_depths[port] = params_.receive_buffer_flits(wire.terminal);
    ports.credit_loops[port] = params.output_timing(wire.delay).credit_loop();
    chooses_by_congestion |= wire.to_router() && wire.to.router == previous;  // among parallel links
    previous = wire.to_router() ? wire.to.router : kNoRouter;
  }
  if (!chooses_by_congestion) ports.credit_loops.clear();

  switches_[id] = std::make_unique<Switch>(fmt::format("router{}", id).c_str(), id, ports, context_);
  bind(*switches_[id], feeds);
}

void Fabric::build_deflection_switch(RouterId id, std::span<const Feed> feeds) {
  std::vector<bool> from_terminal;
  for (const Feed& feed : feeds) from_terminal.push_back(feed.from_terminal);
  deflection_switches_[id] =
      std::make_unique<DeflectionSwitch>(fmt::format("router{}", id).c_str(), id, from_terminal, context_);
  bind(*deflection_switches_[id], feeds);
}

/// When reset rises together with the clock, waking a switch comes too late for that edge.
void Fabric::wake_for_reset() {
  for_each_switch([this](auto& each) { clk_i.posedge() ? each.reset() : each.wake(); });
}

void Fabric::cycle() {
  if (rst_i.read()) reset();
  context_.crowded = 2 * context_.packets.in_flight() > topology().routers();
}

void Fabric::reset() {
  context_.packets.reset();
  for (Link& each : output_links_) each.reset();
  for (Link& each : injection_links_) each.reset();
}

void Fabric::add_observer(SwitchObserver& observer) {
  for_each_switch([&](auto& each) { each.add_observer(observer); });
}

void Fabric::remove_observer(SwitchObserver& observer) {
  for_each_switch([&](auto& each) { each.remove_observer(observer); });
}

std::uint64_t Fabric::flits_sent(Address from) const {
  return bufferless() ? deflection_switch(from.router).flits_sent(from.port)
                      : router(from.router).flits_sent(from.port);
}

std::uint64_t Fabric::flit_hops() const {
  std::uint64_t total = 0;
  for_each_switch([&](const auto& each) {
    for (Port port = 0; port < each.ports(); ++port) total += each.flits_sent(port);
  });
  return total;
}

}  // namespace flitwave
