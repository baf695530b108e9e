// Divides a link's VCs evenly among the VC sets, and each set's VCs evenly among the routing's classes.
// With too few VCs, neighbouring classes share one, and the fabric may deadlock.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "flitwave/models/core/bits.hpp"
#include "flitwave/models/core/types.hpp"

namespace flitwave {

class VcMap {
 public:
  /// Needs at least one VC per set.
  VcMap(unsigned vcs, unsigned sets, unsigned classes)
      : classes_(classes), unknown_classes_(~bit_range(0, classes)) {
    for (unsigned set = 0; set < sets; ++set) {
      const unsigned first = set * vcs / sets;
      const unsigned count = (set + 1) * vcs / sets - first;
      vcs_of_set_.push_back(bit_range(first, first + count));
      std::fill_n(set_of_vc_.begin() + first, count, set);
      for (unsigned vc_class = 0; vc_class < classes; ++vc_class) {
        const unsigned begin = first + vc_class * count / classes;
        const unsigned end = std::max(begin + 1, first + (vc_class + 1) * count / classes);
        vcs_of_class_.push_back(bit_range(begin, end));
        for (unsigned vc = begin; vc < end; ++vc) classes_of_vc_[vc] |= bit(vc_class);
      }
    }
  }

  bool has_classes(ClassMask classes) const { return (classes & unknown_classes_) == 0; }
  VcSet set_of(Vc vc) const { return set_of_vc_[vc]; }
  ClassMask classes_of(Vc vc) const { return classes_of_vc_[vc]; }

  /// Links to and from terminals have no classes: a packet may use any VC of its set.
  VcMask vcs_of(VcSet set) const { return vcs_of_set_[set]; }

  VcMask vcs_of(VcSet set, ClassMask classes) const {
    const VcMask* const of_class = &vcs_of_class_[std::size_t{set} * classes_];
    VcMask vcs = 0;
    for_each_bit(classes, [&](unsigned vc_class) { vcs |= of_class[vc_class]; });
    return vcs;
  }

 private:
  unsigned classes_;
  ClassMask unknown_classes_;
  std::vector<VcMask> vcs_of_set_;
  std::vector<VcMask> vcs_of_class_;
  std::array<VcSet, kMaxVcs> set_of_vc_{};
  std::array<ClassMask, kMaxVcs> classes_of_vc_{};
};

}  // namespace flitwave
