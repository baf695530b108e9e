// The two halves of a run of the step model. A Mover holds the packets in the network and moves them. The
// Ledger keeps the clock, the packets yet to enter and the results.
#pragma once

#include <memory>
#include <queue>
#include <utility>
#include <vector>

#include "flitwave/models/steps/steps.hpp"

namespace flitwave {

template <class T>
using LeastFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

class Mover {
 public:
  virtual ~Mover() = default;

  /// Takes a packet in, unless there is no room for it.
  virtual bool enter(StepId id) = 0;

  /// Returns whether any packet moved.
  virtual bool step() = 0;
};

class Ledger {
 public:
  Ledger(const Topology& topology, std::span<const StepPacket> packets);

  StepResults run(Mover& mover, const std::function<bool(const StepResults&)>& stop);

  Cycle now() const { return now_; }
  std::span<const StepPacket> packets() const { return packets_; }
  StepResults& results() { return results_; }

  /// Every output port has a number below `links()`.
  std::size_t links() const { return loads_.size(); }
  std::size_t link(Address output) const { return first_link_[output.router] + output.port; }

  /// Whether a packet has crossed the link in this step.
  bool taken(Address output) const { return last_used_[link(output)] == now_; }
  void cross(Address output);
  void deliver(StepId id, std::uint32_t hops);

  /// Makes a packet that the mover has set aside due to enter again.
  void offer_again(StepId id) { due_.emplace(now_, id); }

 private:
  static constexpr StepId kNobody = std::numeric_limits<StepId>::max();

  void admit(Mover& mover);
  bool finished() const { return results_.delivered + results_.unroutable == results_.created; }

  std::span<const StepPacket> packets_;
  std::vector<std::size_t> first_link_;
  std::vector<std::uint32_t> loads_;
  std::vector<Cycle> last_used_;
  std::vector<StepId> behind_;                // per packet, the next one of the same terminal
  LeastFirst<std::pair<Cycle, StepId>> due_;  // each terminal's next packet to enter
  std::vector<StepId> refused_;               // those that found no room, to be offered after the next step
  Cycle now_ = 0;
  StepResults results_;
};

/// Packets wait in queues. Each has a random stream of its own, made from the seed and its id.
std::unique_ptr<Mover> make_queues(const Routing& routing, const StepParams& params, std::uint64_t seed,
                                   Ledger& ledger);

/// Every packet moves in every step, if need be away from its destination.
std::unique_ptr<Mover> make_hot_potato(const Routing& routing, Ledger& ledger);

}  // namespace flitwave
