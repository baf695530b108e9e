// Simulates 64 copies of a netlist at once, one in each bit of a word. Gates have no delay, so nothing
// glitches. Each cell's function is compiled to two-input ANDs with inverted inputs.
#pragma once

#include "flitwave/tb/cost/netlist.hpp"

namespace flitwave {

class GateSimulator {
 public:
  using Word = std::uint64_t;

  /// A node's number times two, plus one if it is inverted. Node 0 is the constant 0.
  using Literal = std::uint32_t;

  /// Throws InputError if the netlist has a combinational loop, or a function that cannot be read.
  explicit GateSimulator(const Netlist& netlist);

  /// The net must be an input.
  void set(Net net, Word value) { nodes_[literals_[net] / 2] = value; }
  Word get(Net net) const { return value_of(literals_[net]); }

  void settle();

  /// Gives every flip-flop the input that it had when the gates last settled.
  void clock();

 private:
  class Compiler;

  struct Gate {
    Literal a;
    Literal b;
    std::uint32_t node;
  };

  struct FlipFlop {
    std::uint32_t node;
    Literal next = 0;
    Word taken = 0;
  };

  Word value_of(Literal literal) const { return nodes_[literal / 2] ^ (0 - Word{literal % 2}); }

  std::vector<Word> nodes_{0};
  std::vector<Literal> literals_;  // per net
  std::vector<Gate> gates_;        // each after those that feed it
  std::vector<FlipFlop> flip_flops_;
};

}  // namespace flitwave
