// Wavefront allocation: sweeps the diagonals of the request matrix, granting whatever is still free, so the
// matching is maximal. The first diagonal moves on by one with each allocation. Each priority has its own
// sweep.
#include <algorithm>

#include "flitwave/hw/alloc/allocators.hpp"

namespace flitwave {
namespace {

class Wavefront final : public Allocator {
 public:
  Wavefront(const AllocatorParams& params, AllocatorScratch& scratch)
      : scratch_(scratch), diagonals_(std::max(params.inputs, params.outputs)) {
    scratch.fit(params.inputs, params.outputs);
  }

  std::size_t allocate(std::span<Request> requests) override {
    if (requests.empty()) return 0;
    for (Request& request : requests) {
      const unsigned diagonal = (request.input + request.output + diagonals_ - first_diagonal_) % diagonals_;
      request.precedence = ranked(request.precedence, static_cast<Rank>(diagonal));
      scratch_.by_input[request.input] = scratch_.by_output[request.output] = 0;
    }
    std::ranges::sort(requests, {}, &Request::precedence);

    std::size_t granted = 0;
    for (const Request& request : requests) {
      if (scratch_.by_input[request.input] != 0 || scratch_.by_output[request.output] != 0) continue;
      scratch_.by_input[request.input] = scratch_.by_output[request.output] = 1;
      requests[granted++] = request;
    }
    first_diagonal_ = (first_diagonal_ + 1) % diagonals_;
    return granted;
  }

  void reset() override { first_diagonal_ = 0; }

 private:
  AllocatorScratch& scratch_;
  unsigned diagonals_;
  unsigned first_diagonal_ = 0;
};

}  // namespace

std::unique_ptr<Allocator> make_wavefront_allocator(const AllocatorParams& params,
                                                    AllocatorScratch& scratch) {
  return std::make_unique<Wavefront>(params, scratch);
}

}  // namespace flitwave
