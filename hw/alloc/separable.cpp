// Separable allocation: one side's arbiters each pick a request, then the other side's pick among those.
// Further iterations repeat that for what is still unmatched. Arbiters move only on a final grant in the
// first iteration, which keeps them out of step with each other and rules out starvation.
#include <algorithm>

#include "flitwave/hw/alloc/allocators.hpp"

namespace flitwave {
namespace {

enum class Side : std::uint8_t { input, output };

template <class Arbiters, Side kFirst>
class Separable final : public SeparableAllocator {
 public:
  Separable(const AllocatorParams& params, AllocatorScratch& scratch)
      : input_arbiters_(params.inputs, params.outputs),
        output_arbiters_(params.outputs, params.inputs),
        scratch_(scratch),
        iterations_(params.iterations) {
    scratch.fit(params.inputs, params.outputs);
  }

  std::size_t allocate(std::span<Request> requests) override {
    const std::size_t granted = match(requests);
    for (const Request& request : requests.first(granted)) grant(request.input, request.output);
    return iterations_ == 1 ? granted : match_again(requests, granted);
  }

  RoundRobinPointers pointers() override { return {input_arbiters_.pointers(), output_arbiters_.pointers()}; }

  void reset() override {
    input_arbiters_.reset();
    output_arbiters_.reset();
  }

 private:
  static constexpr Side kSecond = kFirst == Side::input ? Side::output : Side::input;

  void grant(unsigned input, unsigned output) {
    input_arbiters_.grant(input, output);
    output_arbiters_.grant(output, input);
  }

  /// Moves the requests that win on both sides to the front.
  std::size_t match(std::span<Request> requests) {
    for (const Request& request : requests) enter<kFirst>(request, true);
    for (const Request& request : requests) enter<kSecond>(request, claim<kFirst>(request));
    return move_to_front(requests, [this](const Request& request) { return claim<kSecond>(request); });
  }

  std::size_t match_again(std::span<Request> requests, std::size_t granted) {
    for (unsigned iteration = 1; iteration < iterations_; ++iteration) {
      scratch_.mark(requests.first(granted), 0);
      const auto unmatched = [&](const Request& request) { return scratch_.unmarked(request); };
      requests = requests.first(granted + move_to_front(requests.subspan(granted), unmatched));
      scratch_.mark(requests.first(granted), AllocatorScratch::kUnused);
      if (requests.size() == granted) break;
      granted += match(requests.subspan(granted));
    }
    return granted;
  }

  /// Puts a request before its arbiter on one side, if it is still in the running.
  template <Side kSide>
  void enter(const Request& request, bool running) {
    Precedence& best = best_so_far<kSide>(request);
    best = std::min(best, key<kSide>(request) | all_ones_if(!running));
  }

  /// Whether a request won on one side. The winner clears its arbiter's entry.
  template <Side kSide>
  bool claim(const Request& request) {
    Precedence& best = best_so_far<kSide>(request);
    const bool won = best == key<kSide>(request);
    best |= all_ones_if(won);
    return won;
  }

  template <Side kSide>
  Precedence& best_so_far(const Request& request) {
    return kSide == Side::input ? scratch_.by_input[request.input] : scratch_.by_output[request.output];
  }

  template <Side kSide>
  Precedence key(const Request& request) const {
    return ranked(request.precedence, kSide == Side::input
                                          ? input_arbiters_.rank(request.input, request.output)
                                          : output_arbiters_.rank(request.output, request.input));
  }

  static Precedence all_ones_if(bool condition) { return 0 - Precedence{condition}; }

  /// std::partition without its branch on the predicate, which no predictor can learn here.
  template <class Predicate>
  static std::size_t move_to_front(std::span<Request> requests, Predicate keep) {
    std::size_t kept = 0;
    for (Request& request : requests) {
      const bool keeps = keep(request);
      std::swap(request, requests[kept]);
      kept += keeps ? 1 : 0;
    }
    return kept;
  }

  Arbiters input_arbiters_;
  Arbiters output_arbiters_;
  AllocatorScratch& scratch_;
  unsigned iterations_;
};

template <Side kFirst>
std::unique_ptr<Allocator> make_separable(const AllocatorParams& params, AllocatorScratch& scratch) {
  if (params.arbiter == ArbiterKind::matrix)
    return std::make_unique<Separable<MatrixArbiters, kFirst>>(params, scratch);
  return std::make_unique<Separable<RoundRobinArbiters, kFirst>>(params, scratch);
}

}  // namespace

std::unique_ptr<Allocator> make_input_first_allocator(const AllocatorParams& params,
                                                      AllocatorScratch& scratch) {
  return make_separable<Side::input>(params, scratch);
}

std::unique_ptr<Allocator> make_output_first_allocator(const AllocatorParams& params,
                                                       AllocatorScratch& scratch) {
  return make_separable<Side::output>(params, scratch);
}

}  // namespace flitwave
