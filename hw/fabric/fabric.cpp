#include "flitwave/hw/fabric/fabric.hpp"

#include <fmt/format.h>

#include "flitwave/hw/fabric/switch_kinds.hpp"
#include "flitwave/hw/link/process.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kPortsInCache = 512;  // beyond which the last step of prefetching pays

const FabricParams& validated(const FabricParams& params) {
  params.validate();
  return params;
}

void report_to_kernel(const FailedCheck& failed) {
  const std::string text =
      fmt::format("{}: {}, at router {} port {} in cycle {}", check_name(failed.check),
                  check_meaning(failed.check), failed.at.router, failed.at.port, failed.cycle);
  SC_REPORT_ERROR("flitwave/check", text.c_str());
}

}  // namespace

Fabric::Fabric(const sc_core::sc_module_name& name, const FabricParams& params)
    : sc_module(name),
      params_(validated(params)),
      config_(params.routing, params.router, params.seed),
      workspace_(*params.routing),
      first_port_{0},
      injection_links_(topology().terminals()),
      switch_links_(topology().routers()),
      switches_(topology().routers()) {
  on_failed_check(report_to_kernel);
  wires_.clk_i(clk_i);
  wires_.rst_i(rst_i);

  const RouterId routers = topology().routers();
  for (RouterId id = 0; id < routers; ++id) first_port_.push_back(first_port_.back() + topology().ports(id));
  run_order_.outgrows_cache = first_port_.back() > kPortsInCache;
  const std::vector<Feed> feeds = connect_links();
  for (RouterId built = 0; built < routers; ++built) {
    const RouterId id = params.build_in_reverse ? routers - 1 - built : built;
    build_switch(id, std::span(feeds).subspan(first_port_[id], topology().ports(id)));
  }

  FLITWAVE_HAS_PROCESS(Fabric);
  SC_METHOD(wake_for_reset);
  sensitive << rst_i.pos();
  dont_initialize();
  SC_METHOD(cycle);
  sensitive << clk_i.pos();
  dont_initialize();
}

// The kernel searches its list of ports from the back, so destroying the switches in any order but the
// latest first takes quadratic time.
Fabric::~Fabric() {
  if (params_.build_in_reverse) std::ranges::reverse(switches_);
  while (!switches_.empty()) switches_.pop_back();
}

/// Returns what feeds each input port.
std::vector<Fabric::Feed> Fabric::connect_links() {
  output_links_ = std::vector<Link>(first_port_.back());
  input_links_.resize(first_port_.back(), &stub_);
  std::vector<Feed> feeds(first_port_.back());
  const auto feed = [&](Address input, Link& by, Feed buffers) {
    input_links_[port_number(input)] = &by;
    feeds[port_number(input)] = buffers;
  };
  for (TerminalId terminal = 0; terminal < topology().terminals(); ++terminal) {
    const LinkSpec spec = params_.injection_link(terminal);
    injection(terminal).connect(wires_, spec.timing);
    ejection(terminal).connect(wires_, params_.ejection_link(terminal).timing);
    feed(topology().injection(terminal), injection(terminal), {spec.depth, true});
  }
  topology().for_each_link([&](Address from, const Wire& wire) {
    const LinkSpec spec = params_.link_from(from.router, wire);
    link(from).connect(wires_, spec.timing);
    feed(wire.to, link(from), {spec.depth});
  });
  for (const Address from : params_.dead_links) {
    if (const Wire wire = topology().output(from); wire.to_router()) feed(wire.to, stub_, {});
  }
  return feeds;
}

SwitchSite Fabric::site_of(RouterId id, std::span<const Feed> feeds) {
  SwitchSite site{id, config_, packets_, workspace_};
  site.senses_congestion = config_.routing->traits().adaptive();
  RouterId previous = kNoRouter;
  for (Port port = 0; port < topology().ports(id); ++port) {
    const Wire wire = topology().output({id, port});
    const LinkSpec output = wire.kind == Wire::Kind::unconnected ? LinkSpec{} : params_.link_from(id, wire);
    site.input_depths.push_back(feeds[port].depth);
    site.from_terminal.push_back(feeds[port].from_terminal);
    site.output_depths.push_back(output.depth);
    site.credit_loops.push_back(output.timing.credit_loop());
    site.output_rates.push_back(output.rate);
    site.senses_congestion |= wire.to_router() && wire.to.router == previous;  // parallel links are adjacent
    previous = wire.to_router() ? wire.to.router : kNoRouter;
  }
  if (std::ranges::min(site.output_rates) == 1) site.output_rates.clear();
  return site;
}

void Fabric::build_switch(RouterId id, std::span<const Feed> feeds) {
  MakeSwitch* const make = switch_factory(config_.router);
  Switch& built =
      *(switches_[id] = make(fmt::format("router{}", id).c_str(), site_of(id, feeds), wires_, run_order_));
  built.clk_i(clk_i);
  built.rst_i(rst_i);
  switch_links_[id].inputs = std::span(input_links_).subspan(first_port_[id], feeds.size());
  switch_links_[id].outputs = std::span(output_links_).subspan(first_port_[id], feeds.size());
  built.links(switch_links_[id]);
}

void Fabric::end_of_elaboration() {
  for (const Address from : params_.dead_links) {
    if (topology().output(from).to_router() && !link(from).has_receiver())
      SC_REPORT_ERROR("flitwave/fabric",
                      "a fabric with dead links needs a Terminals, which discards their flits");
  }
}

/// A sleeping switch would miss the reset. If reset rises together with the clock, waking the switch comes
/// too late for that edge, so it is reset from here.
void Fabric::wake_for_reset() {
  for (const auto& each : switches_) clk_i.posedge() ? each->reset() : each->wake();
}

void Fabric::cycle() {
  if (rst_i.read()) reset();
  run_order_.most_are_awake = 2 * packets_.in_flight() > switches_.size();
}

void Fabric::reset() {
  packets_.reset();
  for (Link& each : output_links_) each.reset();
  for (Link& each : injection_links_) each.reset();
}

void Fabric::add_observer(SwitchObserver& observer) {
  for (const auto& each : switches_) each->add_observer(observer);
}

void Fabric::remove_observer(SwitchObserver& observer) {
  for (const auto& each : switches_) each->remove_observer(observer);
}

void Fabric::clear_counters() {
  for (const auto& each : switches_) each->clear_counters();
}

std::uint64_t Fabric::flit_hops() const {
  std::uint64_t total = 0;
  for (const auto& each : switches_) total += each->flit_hops();
  return total;
}

}  // namespace flitwave
