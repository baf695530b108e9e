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
    move_on();
    return granted;
  }

  void grant_all(std::span<const Request> /*requests*/) override { move_on(); }

  unsigned grant_one_of(unsigned input, unsigned first, std::uint64_t outputs) override {
    const unsigned picked =
        lowest_ranked_bit(outputs, [&](unsigned index) { return turn_of(input, first + index); });
    move_on();
    return picked;
  }

  void reset() override { first_diagonal_ = 0; }

 private:
  Rank turn_of(unsigned input, unsigned output) const {
    return static_cast<Rank>((input + output + diagonals_ - first_diagonal_) % diagonals_);
  }

  void move_on() { first_diagonal_ = (first_diagonal_ + 1) % diagonals_; }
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
