// Permutations of the bits of a terminal's id.
#include <bit>

#include <fmt/format.h>

#include "flitwave/models/core/bits.hpp"
#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/traffic/patterns.hpp"

namespace flitwave {
namespace {

unsigned id_bits(const Topology& topology) {
  if (!std::has_single_bit(topology.terminals())) {
    throw ParameterError(
        "pattern",
        fmt::format("a bit pattern needs a power of two terminals, and there are {}", topology.terminals()));
  }
  return lowest_bit(topology.terminals());
}

std::unique_ptr<Pattern> rotate_left(const Topology& topology, unsigned places) {
  const unsigned bits = id_bits(topology);
  return tabulate(topology, [&](TerminalId id) {
    return bits == 0 ? id : (id << places | id >> (bits - places)) & (topology.terminals() - 1);
  });
}

}  // namespace

std::unique_ptr<Pattern> make_transpose(const Topology& topology, const PatternParams& /*params*/) {
  const unsigned bits = id_bits(topology);
  if (bits % 2 != 0) {
    throw ParameterError("pattern",
                         fmt::format("transpose swaps the halves of an id, so it needs an even number of "
                                     "bits; {} terminals have {}",
                                     topology.terminals(), bits));
  }
  return rotate_left(topology, bits / 2);
}

std::unique_ptr<Pattern> make_shuffle(const Topology& topology, const PatternParams& /*params*/) {
  return rotate_left(topology, 1);
}

std::unique_ptr<Pattern> make_bit_reverse(const Topology& topology, const PatternParams& /*params*/) {
  const unsigned bits = id_bits(topology);
  return tabulate(topology, [&](TerminalId id) {
    TerminalId reversed = 0;
    for_each_bit(id, [&](unsigned index) { reversed |= 1U << (bits - 1 - index); });
    return reversed;
  });
}

std::unique_ptr<Pattern> make_bit_complement(const Topology& topology, const PatternParams& /*params*/) {
  const auto ones = static_cast<TerminalId>(bit_range(0, id_bits(topology)));
  return tabulate(topology, [&](TerminalId id) { return id ^ ones; });
}

}  // namespace flitwave
