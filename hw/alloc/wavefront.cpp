// Wavefront allocation: sweeps the diagonals of the request matrix, granting whatever is still free, so the
// matching is maximal. Each priority has its own sweep. The next allocation starts just past the first
// diagonal that was served: moving on by one instead would favour whoever follows a run of idle diagonals.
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
    for (Request& request : requests)
      request.precedence = ranked(request.precedence, turn_of(request.input, request.output));
    std::ranges::sort(requests, {}, &Request::precedence);

    std::size_t granted = 0;
    for (const Request& request : requests) {
      if (!scratch_.unmarked(request)) continue;
      scratch_.mark({&request, 1}, 0);
      requests[granted++] = request;
    }
    scratch_.mark(requests.first(granted), AllocatorScratch::kUnused);
    start_after(turn_of(requests.front().input, requests.front().output));
    return granted;
  }

  void reset() override { first_diagonal_ = 0; }

 private:
  /// The place of a request's diagonal in this sweep.
  Rank turn_of(unsigned input, unsigned output) const {
    return static_cast<Rank>((input + output + diagonals_ - first_diagonal_) % diagonals_);
  }

  void start_after(Rank turn) { first_diagonal_ = (first_diagonal_ + turn + 1) % diagonals_; }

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
