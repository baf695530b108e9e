// Chooses among the traffic classes that want one link: by strict priority, and among equals by weight.
//
// Weights are shares of flits, so packet lengths do not matter. Each class has a virtual time, which a flit
// moves on by 1/weight, and the class that is furthest behind goes first. One that misses its turn makes up
// for it later, by at most `most_owed` flits.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "flitwave/models/core/bits.hpp"
#include "flitwave/models/core/types.hpp"

namespace flitwave {

struct TrafficClass {
  std::string name;
  unsigned priority = 0;  // a higher one always wins
  double weight = 1;
  VcMask vcs = 0;        // if listed, in place of an even share; other classes may list the same
  VcMask reply_vcs = 0;  // if listed, in place of half of those
};

/// As TrafficClass::vcs, however many there are.
inline constexpr VcMask kEveryVc = ~VcMask{0};

/// Weights run from this to its inverse.
inline constexpr double kLeastWeight = 1e-3;

/// A set of traffic classes, with a bit for each.
using TrafficClassMask = std::uint64_t;

class ClassArbiter {
 public:
  static constexpr double kMostOwed = 64;

  /// The list must outlive the arbiter. If it is empty, there is one class.
  explicit ClassArbiter(std::span<const TrafficClass> classes, double most_owed = kMostOwed)
      : classes_(classes), most_owed_(most_owed), times_(classes.size()) {}

  TrafficClassMask all() const { return bit_range(0, std::max<unsigned>(classes_.size(), 1)); }

  /// The first of some classes, of which there must be at least one.
  TrafficClassId pick(TrafficClassMask wanting) const {
    unsigned best = lowest_bit(wanting);
    for_each_bit(wanting & (wanting - 1), [&](unsigned rival) {
      if (order_of(rival) < order_of(best)) best = rival;
    });
    return static_cast<TrafficClassId>(best);
  }

  /// How many of the rivals have the same priority as a class, and go before it.
  unsigned equals_ahead(TrafficClassId of, TrafficClassMask rivals) const {
    unsigned ahead = 0;
    for_each_bit(rivals, [&](unsigned rival) {
      ahead += classes_[rival].priority == classes_[of].priority && order_of(rival) < order_of(of) ? 1 : 0;
    });
    return ahead;
  }

  /// Charges a class for one flit. Times are kept relative to that flit's, so they never grow large.
  void serve(TrafficClassId served) {
    if (classes_.empty()) return;
    const double start = times_[served];
    for (std::size_t each = 0; each < classes_.size(); ++each) {
      if (classes_[each].priority == classes_[served].priority)
        times_[each] = std::max(times_[each] - start, -most_owed_ / classes_[each].weight);
    }
    times_[served] = 1 / classes_[served].weight;
  }

  void reset() { std::ranges::fill(times_, 0); }

 private:
  std::tuple<unsigned, double, unsigned> order_of(unsigned id) const {
    return {~classes_[id].priority, times_[id], id};
  }

  std::span<const TrafficClass> classes_;
  double most_owed_;
  std::vector<double> times_;
};

}  // namespace flitwave
