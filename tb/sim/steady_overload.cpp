#include "flitwave/tb/sim/steady_overload.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"

namespace flitwave {

std::optional<std::string> find_overload(const SteadyState& steady, const Results& results,
                                         const Backlog& backlog) {
  // Adaptive routing lets queues grow for a long time before it turns away from them, so there only growth
  // that has reached the sources is proof.
  std::optional<std::string> growing =
      backlog_growth(steady, results, backlog, steady.adaptive ? Counting::at_sources : Counting::everywhere);
  if (steady.bottleneck && steady.bottleneck->overloaded()) {
    return fmt::format("{} is offered {:.4g}% of its capacity{}{}", steady.bottleneck->name,
                       100 * steady.bottleneck->utilisation, growing ? ", and " : "", growing.value_or(""));
  }
  return growing;
}

/// A queue that is served exactly as fast as it fills is a random walk, whose mean grows by less than one
/// standard deviation of its arrivals. A backlog of n queues is overloaded if it outgrows n such walks.
std::optional<std::string> backlog_growth(const SteadyState& steady, const Results& results,
                                          const Backlog& backlog, Counting where) {
  const auto cycles = static_cast<double>(results.window.cycles());
  const double filling_share =
      static_cast<double>(std::max<Cycle>(steady.fill_time - results.window.from, 0)) / cycles;
  std::optional<std::string> found;
  double clearest = 1;
  const auto consider = [&](double arrived, double grown, double queues, const auto& name) {
    const double beyond_filling = grown - (where == Counting::everywhere ? filling_share * arrived : 0);
    const double limit = (std::sqrt(queues) + kDeviations) * steady.noise(arrived);
    if (beyond_filling <= clearest * limit) return;
    clearest = beyond_filling / limit;
    const double rate = grown / cycles;
    found = fmt::format("the backlog of {} grows by {} flits a cycle", name(),
                        rate < 99 ? fmt::format("{:.2g}", rate) : grouped(std::llround(rate)));
  };
  const auto consider_account = [&](const Backlog::Account& account, double queues, const auto& name) {
    const std::uint64_t left = where == Counting::everywhere ? account.finished : account.started;
    consider(real(account.created), real(account.created) - real(left), queues, name);
  };
  for (std::size_t flow = 0; flow < backlog.flows.size(); ++flow) {
    const TrafficStats& stats = results.flows.empty() ? results.all : results.flows[flow];
    consider_account(backlog.flows[flow], real(stats.sources), [&] { return flow_name(stats.name); });
  }
  for (TerminalId id = 0; id < backlog.sources.size(); ++id) {
    consider_account(backlog.sources[id], 1, [&] { return fmt::format("traffic from terminal {}", id); });
    consider_account(backlog.destinations[id], 1, [&] { return fmt::format("traffic to terminal {}", id); });
  }
  if (where == Counting::at_sources) return found;
  for (const LinkStats& link : results.hardware.links) {
    // On a long link, what piles up at the far end may have been sent before the window.
    const auto grown = static_cast<double>(link.buffers.growth);
    consider(std::max(real(link.flits), grown), grown, 1, [&] { return link_name(link); });
  }
  return found;
}

}  // namespace flitwave
