#include "flitwave/models/steps/steps.hpp"

#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/steps/ledger.hpp"

namespace flitwave {
namespace {

/// Draws one of 2^bits fixed plans. Plan 0 is greedy routing, and any other is a table of
/// intermediates that depends on its number alone.
std::uint64_t draw_plan(unsigned bits, std::uint64_t seed) {
  return bits == 0 ? 0 : Random(seed, Purpose::routing, ~std::uint64_t{0}).next() >> (kMaxRandomBits - bits);
}

}  // namespace

double step_model_bytes(const Topology& topology, double packets) {
  constexpr double kBytesPerPort = 96;
  constexpr double kBytesPerPacket = 200;
  return static_cast<double>(topology.total_ports()) * kBytesPerPort + packets * kBytesPerPacket;
}

StepResults run_steps(const Routing& routing, const StepParams& params, std::span<const StepPacket> packets,
                      std::uint64_t seed, const std::function<bool(const StepResults&)>& stop) {
  Ledger ledger(routing.topology(), packets);
  if (params.hot_potato) return ledger.run(*make_hot_potato(routing, ledger), stop);
  if (!params.random_bits || routing.traits().intermediates != Intermediates::always)
    return ledger.run(*make_queues(routing, params, seed, ledger), stop);
  if (const std::uint64_t plan = draw_plan(*params.random_bits, seed); plan != 0)
    return ledger.run(*make_queues(routing, params, plan, ledger), stop);
  const std::shared_ptr<const Topology> borrowed(std::shared_ptr<void>(), &routing.topology());
  const std::unique_ptr<Routing> greedy = make_minimal_routing(borrowed, routing.params());
  return ledger.run(*make_queues(*greedy, params, seed, ledger), stop);
}

}  // namespace flitwave
