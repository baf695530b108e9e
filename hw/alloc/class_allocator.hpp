// Allocation among traffic classes. Each class has an allocator of its own, so that another's grants never
// move its arbiters. They run one after another, each on the inputs and outputs that are still free.
//
// Higher priorities go first. Among equals, the first round serves each output's most deserving class, the
// second its next, and so on. Within a round, the classes take the lead in turns, by weight.
#pragma once

#include "flitwave/hw/alloc/allocators.hpp"
#include "flitwave/hw/alloc/class_arbiter.hpp"

namespace flitwave {

class ClassAllocator final : public Allocator {
 public:
  /// The list of classes must outlive the allocator.
  ClassAllocator(std::span<const TrafficClass> classes, const AllocatorKind& kind,
                 const AllocatorParams& params, AllocatorScratch& scratch);

  std::size_t allocate(std::span<Request> requests) override;
  void reset() override;

  /// Charges a class for a flit that really leaves by an output. A grant may yet be wasted.
  void serve(unsigned output, TrafficClassId served) { outputs_[output].serve(served); }

 private:
  void sort_into_groups(std::span<Request> requests);

  std::span<const TrafficClass> classes_;
  AllocatorScratch& scratch_;
  std::vector<std::unique_ptr<Allocator>> allocators_;  // per class
  std::vector<ClassArbiter> outputs_;
  ClassArbiter lead_;
  std::vector<TrafficClassMask> bidders_;  // per output; all 0 between allocations
};

}  // namespace flitwave
