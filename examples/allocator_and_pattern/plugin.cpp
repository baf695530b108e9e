// A plug-in with an allocator and a traffic pattern.
#include "flitwave/hw/plugin/plugin.hpp"

#include <tuple>

using namespace flitwave;

/// Serves the inputs in turn, and moves on the first of them after every `period` calls.
class Greedy : public Allocator {
 public:
  Greedy(const AllocatorParams& params, std::uint64_t period) : params_(params), period_(period) {}

  std::size_t allocate(std::span<Request> requests) override {
    const std::uint64_t first = calls_++ / period_ % params_.inputs;
    std::ranges::sort(requests, {}, [&](const Request& request) {
      const std::uint64_t turn = (request.input + params_.inputs - first) % params_.inputs;
      return std::tuple(ranked(request.precedence, static_cast<Rank>(turn)), request.output);
    });
    std::vector<bool> input_taken(params_.inputs);
    std::vector<bool> output_taken(params_.outputs);
    std::size_t granted = 0;
    for (const Request& request : requests) {
      if (input_taken[request.input] || output_taken[request.output]) continue;
      input_taken[request.input] = output_taken[request.output] = true;
      requests[granted++] = request;
    }
    return granted;
  }

  void reset() override { calls_ = 0; }

 private:
  AllocatorParams params_;
  std::uint64_t period_;
  std::uint64_t calls_ = 0;
};

std::unique_ptr<Allocator> make_greedy(const AllocatorParams& params, const PluginSettings& settings) {
  return std::make_unique<Greedy>(params, settings.integer("period"));
}

/// Each terminal sends to the one that is `stride` after it.
std::unique_ptr<Pattern> make_shift(const Topology& topology, const PluginSettings& settings) {
  const auto stride = static_cast<TerminalId>(settings.integer("stride"));
  if (stride >= topology.terminals()) throw ParameterError("stride", "there are too few terminals");
  return tabulate(topology, [&](TerminalId source) { return (source + stride) % topology.terminals(); });
}

FLITWAVE_PLUGIN(plugin) {
  plugin.add_allocator("greedy", make_greedy, {integer_key("period", 1, 1, 1000)});
  plugin.add_pattern("shift", make_shift, {integer_key("stride", 1, 0, 1'000'000)});
}
