// Gives each VC set its VCs of a link, and divides those evenly among the routing's classes.
// With too few VCs, neighbouring classes share one, and the fabric may deadlock.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "flitwave/models/core/bits.hpp"
#include "flitwave/models/core/types.hpp"

namespace flitwave {

/// Divides VCs evenly, in order. Later parts get any that are left over, and parts share if there are too
/// few.
inline std::vector<VcMask> divide_vcs(VcMask vcs, unsigned parts) {
  const unsigned count = std::popcount(vcs);
  std::vector<VcMask> shares(parts);
  for (unsigned part = 0; part < parts; ++part) {
    const unsigned begin = part * count / parts;
    const unsigned end = std::max(begin + 1, (part + 1) * count / parts);
    unsigned place = 0;
    for_each_bit(vcs, [&](unsigned vc) {
      if (place >= begin && place < end) shares[part] |= bit(vc);
      ++place;
    });
  }
  return shares;
}

class VcMap {
 public:
  /// The sets share the VCs evenly.
  VcMap(unsigned vcs, unsigned sets, unsigned classes)
      : VcMap(divide_vcs(bit_range(0, vcs), sets), classes) {}

  /// `sets` has the VCs of each. They may overlap. With `one_each`, the classes use only a set's first VCs.
  /// The first `escapes` classes have one VC each, and all the others then share the rest.
  VcMap(std::vector<VcMask> sets, unsigned classes, bool one_each = false, unsigned escapes = 0)
      : classes_(classes), unknown_classes_(~bit_range(0, classes)), vcs_of_set_(std::move(sets)) {
    for (std::size_t set = 0; set < vcs_of_set_.size(); ++set) {
      VcMask used = vcs_of_set_[set];
      for_each_bit(used, [&](unsigned vc) { set_of_vc_[vc] = static_cast<VcSet>(set); });
      while (one_each && escapes == 0 && static_cast<unsigned>(std::popcount(used)) > classes)
        used ^= bit(highest_bit(used));
      const std::vector<VcMask> shares =
          escapes == 0 ? divide_vcs(used, classes) : around_escapes(used, escapes);
      vcs_of_class_.insert(vcs_of_class_.end(), shares.begin(), shares.end());
      for (unsigned vc_class = 0; vc_class < classes; ++vc_class)
        for_each_bit(shares[vc_class], [&](unsigned vc) { classes_of_vc_[vc] |= bit(vc_class); });
    }
  }

  bool has_classes(ClassMask classes) const { return (classes & unknown_classes_) == 0; }

  /// The last of the sets that have this VC.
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

  /// Whether two sets have only some VCs in common, so that one VC may serve a different class in each.
  bool mixes_classes() const {
    return classes_ > 1 && std::ranges::any_of(vcs_of_set_, [&](VcMask one) {
             return std::ranges::any_of(vcs_of_set_,
                                        [&](VcMask other) { return one != other && (one & other) != 0; });
           });
  }

 private:
  /// The VCs of each class: one for each of the first `escapes`, and all that are left for every other.
  std::vector<VcMask> around_escapes(VcMask vcs, unsigned escapes) const {
    std::vector<VcMask> shares;
    while (shares.size() < escapes) {
      shares.push_back(bit(lowest_bit(vcs)));
      if (vcs != shares.back()) vcs ^= shares.back();  // if there are too few, all the rest share the last VC
    }
    shares.resize(classes_, vcs);
    return shares;
  }

  unsigned classes_;
  ClassMask unknown_classes_;
  std::vector<VcMask> vcs_of_set_;
  std::vector<VcMask> vcs_of_class_;
  std::array<VcSet, kMaxVcs> set_of_vc_{};
  std::array<ClassMask, kMaxVcs> classes_of_vc_{};
};

}  // namespace flitwave
