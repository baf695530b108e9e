// Separable allocation: one side's arbiters each pick a request, then the other side's pick among those.
// Further iterations repeat that for what is still unmatched. Arbiters move only on a final grant in the
// first iteration, which keeps them out of step with each other and rules out starvation.
#include <algorithm>
#include <limits>

#include "flitwave/hw/alloc/allocators.hpp"

namespace flitwave {
namespace {

enum class Side : std::uint8_t { input, output };

template <class Arbiters, Side kFirst>
class Separable final : public Allocator {
 public:
  Separable(const AllocatorParams& params, AllocatorScratch& scratch)
      : input_arbiters_(params.inputs, params.outputs),
        output_arbiters_(params.outputs, params.inputs),
        scratch_(scratch),
        iterations_(params.iterations) {
    scratch.fit(params.inputs, params.outputs);
  }

  std::size_t allocate(std::span<Request> requests) override {
    const std::size_t granted = requests.size() == 1 ? 1 : match(requests);
    for (const Request& grant : requests.first(granted)) {
      input_arbiters_.grant(grant.input, grant.output);
      output_arbiters_.grant(grant.output, grant.input);
    }
    return iterations_ == 1 ? granted : match_again(requests, granted);
  }

  void reset() override {
    input_arbiters_.reset();
    output_arbiters_.reset();
  }

 private:
  static constexpr Side kSecond = kFirst == Side::input ? Side::output : Side::input;

  std::size_t match(std::span<Request> requests) {
    return arbitrate<kSecond>(requests.first(arbitrate<kFirst>(requests)));
  }

  std::size_t match_again(std::span<Request> requests, std::size_t granted) {
    for (unsigned iteration = 1; iteration < iterations_; ++iteration) {
      for (std::size_t at = requests.size(); at-- > 0;) {  // grants come first, so their marks are the last
        scratch_.by_input[requests[at].input] = scratch_.by_output[requests[at].output] =
            at < granted ? 1 : 0;
      }
      const auto unmatched = [&](const Request& request) {
        return scratch_.by_input[request.input] == 0 && scratch_.by_output[request.output] == 0;
      };
      requests = requests.first(granted + move_to_front(requests.subspan(granted), unmatched));
      if (requests.size() == granted) break;
      granted += match(requests.subspan(granted));
    }
    return granted;
  }

  /// Moves the winner of each arbiter on one side to the front.
  template <Side kSide>
  std::size_t arbitrate(std::span<Request> requests) {
    if (requests.size() == 1) return 1;
    Precedence* const best = kSide == Side::input ? scratch_.by_input.data() : scratch_.by_output.data();
    const auto arbiter = [](const Request& request) {
      return kSide == Side::input ? request.input : request.output;
    };
    const auto key = [this](const Request& request) {
      return ranked(request.precedence, kSide == Side::input
                                            ? input_arbiters_.rank(request.input, request.output)
                                            : output_arbiters_.rank(request.output, request.input));
    };
    for (const Request& request : requests) best[arbiter(request)] = std::numeric_limits<Precedence>::max();
    for (const Request& request : requests)
      best[arbiter(request)] = std::min(best[arbiter(request)], key(request));
    return move_to_front(requests,
                         [&](const Request& request) { return best[arbiter(request)] == key(request); });
  }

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
