#include "flitwave/hw/alloc/class_allocator.hpp"

namespace flitwave {

ClassAllocator::ClassAllocator(std::span<const TrafficClass> classes, const AllocatorKind& kind,
                               const AllocatorParams& params, AllocatorScratch& scratch)
    : classes_(classes),
      scratch_(scratch),
      outputs_(params.outputs, ClassArbiter(classes)),
      lead_(classes),
      bidders_(params.outputs) {
  while (allocators_.size() < classes.size()) allocators_.push_back(kind.build(params, scratch));
}

std::size_t ClassAllocator::allocate(std::span<Request> requests) {
  sort_into_groups(requests);
  std::size_t granted = 0;
  for (std::size_t next = 0; next < requests.size();) {
    const Request first = requests[next];
    const auto in_group = [&](const Request& request) {
      return request.traffic_class == first.traffic_class && request.round == first.round;
    };
    // The group's requests for free ports move up to just behind the grants so far.
    std::size_t end = granted;
    scratch_.mark(requests.first(granted), 0);
    for (; next < requests.size() && in_group(requests[next]); ++next) {
      if (scratch_.unmarked(requests[next])) requests[end++] = requests[next];
    }
    scratch_.mark(requests.first(granted), AllocatorScratch::kUnused);
    if (end > granted)
      granted += allocators_[first.traffic_class]->allocate(requests.subspan(granted, end - granted));
  }
  return granted;
}

/// A group is the requests of one class in one round.
void ClassAllocator::sort_into_groups(std::span<Request> requests) {
  TrafficClassMask bidding = 0;
  for (const Request& request : requests) {
    bidders_[request.output] |= bit(request.traffic_class);
    bidding |= bit(request.traffic_class);
  }
  for (Request& request : requests)
    request.round = outputs_[request.output].equals_ahead(request.traffic_class, bidders_[request.output]);
  for (const Request& request : requests) bidders_[request.output] = 0;

  std::array<unsigned, kMaxVcs> turns{};
  for_each_bit(bidding, [&](unsigned id) { turns[id] = lead_.equals_ahead(id, bidding); });
  for_each_bit(bidding, [&](unsigned id) {
    if (turns[id] == 0) lead_.serve(id);
  });
  if (std::has_single_bit(bidding)) return;
  std::ranges::sort(requests, {}, [&](const Request& request) {
    return std::tuple(~classes_[request.traffic_class].priority, request.round, turns[request.traffic_class]);
  });
}

void ClassAllocator::reset() {
  for (const auto& each : allocators_) each->reset();
  for (ClassArbiter& each : outputs_) each.reset();
  lead_.reset();
}

}  // namespace flitwave
