// The table of traffic patterns.
#pragma once

#include <memory>
#include <variant>

#include "flitwave/models/traffic/pattern.hpp"

namespace flitwave {

/// Throws ParameterError if the pattern does not fit the topology.
using MakePattern = std::unique_ptr<Pattern>(const Topology&, const PatternParams&);

MakePattern make_uniform, make_hotspot, make_random_permutation, make_map;
MakePattern make_transpose, make_bit_reverse, make_bit_complement, make_shuffle;
MakePattern make_tornado, make_neighbour, make_dimension_complement, make_complement_reverse;
MakePattern make_next_group;

/// A scenario key that only some patterns take. Its member's type decides how it is read: as a number from 0
/// to `most`, as a required list of terminals, or as an optional weight for each hotspot.
struct PatternKey {
  std::string_view name;
  std::variant<unsigned PatternParams::*, double PatternParams::*, std::vector<TerminalId> PatternParams::*,
               std::vector<double> PatternParams::*>
      member;
  unsigned most = 0;
};

struct PatternKind {
  MakePattern* make = nullptr;
  std::vector<PatternKey> keys;

  bool operator==(const PatternKind& other) const { return make == other.make; }
};

inline const std::vector<Named<PatternKind>> kPatterns{
    {"uniform", {make_uniform}},
    {"transpose", {make_transpose}},
    {"bit_reverse", {make_bit_reverse}},
    {"bit_complement", {make_bit_complement}},
    {"shuffle", {make_shuffle}},
    {"tornado", {make_tornado}},
    {"neighbour", {make_neighbour}},
    {"random_permutation", {make_random_permutation}},
    {"hotspot",
     {make_hotspot,
      {{"hotspots", &PatternParams::hotspots},
       {"hotspot_share", &PatternParams::hotspot_share, 1},
       {"hotspot_weights", &PatternParams::hotspot_weights}}}},
    {"map", {make_map, {{"map", &PatternParams::map}}}},
    {"dimension_complement",
     {make_dimension_complement, {{"dimension", &PatternParams::dimension, kMaxRouters}}}},
    {"complement_reverse", {make_complement_reverse}},
    {"next_group", {make_next_group}},
    {"adversarial", {make_next_group}},
};

}  // namespace flitwave
