// The table of allocators.
#pragma once

#include <array>
#include <functional>
#include <memory>

#include "flitwave/hw/alloc/round_robin_pointers.hpp"

namespace flitwave {

using MakeAllocator = std::unique_ptr<Allocator>(const AllocatorParams&, AllocatorScratch&);

MakeAllocator make_input_first_allocator;
MakeAllocator make_output_first_allocator;
MakeAllocator make_wavefront_allocator;

struct AllocatorKind {
  MakeAllocator* make = nullptr;
  bool speculation_yields = true;  // speculative requests lose to all others
  bool input_first = false;        // separable, inputs first, so RoundRobinMatcher may stand in
  bool ranks_classes = true;       // where traffic classes list their VCs, the more urgent wins

  /// In place of `make`, a factory that carries settings, as a plug-in's does. It must outlive the fabric.
  const std::function<MakeAllocator>* closure = nullptr;

  std::unique_ptr<Allocator> build(const AllocatorParams& params, AllocatorScratch& scratch) const {
    return closure == nullptr ? make(params, scratch) : (*closure)(params, scratch);
  }

  bool operator==(const AllocatorKind&) const = default;
};

inline constexpr AllocatorKind kInputFirst{.make = make_input_first_allocator, .input_first = true};

// iSLIP is output-first allocation that, as in BookSim, ignores speculation and the priorities of traffic
// classes, except among the VCs of one input that want one output.
inline constexpr auto kAllocators = std::to_array<Named<AllocatorKind>>({
    {"separable_input_first", kInputFirst},
    {"separable_output_first", {make_output_first_allocator}},
    {"islip", {.make = make_output_first_allocator, .speculation_yields = false, .ranks_classes = false}},
    {"wavefront", {make_wavefront_allocator}},
});

}  // namespace flitwave
