#include "flitwave/tb/cost/gate_simulator.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {

/// Compiles each net after those that it depends on. In a Liberty function, inversion (`!` before or `'`
/// after) binds first, then `^`, then AND (`&`, `*` or nothing), then OR (`|` or `+`).
class GateSimulator::Compiler {
 public:
  Compiler(const Netlist& netlist, GateSimulator& simulator)
      : simulator_(simulator), drivers_(netlist.nets.size()) {
    simulator.literals_.assign(netlist.nets.size(), kUnvisited);
    for (const auto& [name, literal] : {std::pair{"$false", 0}, {"$undef", 0}, {"$true", 1}}) {
      if (const std::optional<Net> net = netlist.find(name)) simulator.literals_[*net] = literal;
    }
    for (const Netlist::Cell& cell : netlist.cells) {
      if (cell.type->find("ff") != nullptr) states_[&cell] = new_node();
      for (const auto& [pin, net] : cell.pins) {
        if (is_output(*pin)) drivers_[net] = {&cell, pin};
      }
    }
    for (Net net = 0; net < drivers_.size(); ++net) literal_of(net);
    for (const auto& [cell, state] : states_)
      simulator.flip_flops_.push_back(
          {state / 2, compile(*cell, cell->type->find("ff")->text("next_state"))});
  }

 private:
  static constexpr Literal kUnvisited = ~Literal{0};
  static constexpr Literal kOnTheStack = kUnvisited - 1;

  /// A function that is being read.
  struct Text {
    const Netlist::Cell& cell;
    std::string_view rest;

    bool take(std::string_view marks) {
      rest = trim(rest);
      const bool found = !rest.empty() && marks.find(rest.front()) != std::string_view::npos;
      rest.remove_prefix(found ? 1 : 0);
      return found;
    }
  };

  Literal new_node() {
    simulator_.nodes_.push_back(0);
    return 2 * (simulator_.nodes_.size() - 1);
  }

  Literal both(Literal a, Literal b) {
    const Literal result = new_node();
    simulator_.gates_.push_back({a, b, result / 2});
    return result;
  }

  Literal either(Literal a, Literal b) { return both(a ^ 1U, b ^ 1U) ^ 1U; }

  Literal literal_of(Net net) {
    Literal& literal = simulator_.literals_[net];
    if (literal == kOnTheStack) throw InputError("the synthesized router has a combinational loop");
    if (literal != kUnvisited) return literal;
    literal = kOnTheStack;
    const auto [cell, pin] = drivers_[net];
    return literal = cell == nullptr ? new_node() : compile(*cell, pin->text("function"));
  }

  Literal compile(const Netlist::Cell& cell, std::string_view function) {
    Text text{cell, function};
    const Literal result = sum(text);
    if (!trim(text.rest).empty()) fail(text);
    return result;
  }

  Literal sum(Text& text) {
    Literal result = product(text);
    while (text.take("|+")) result = either(result, product(text));
    return result;
  }

  Literal product(Text& text) {
    Literal result = parity(text);
    while (text.take("&*") || (!text.rest.empty() && text.rest.find_first_of("|+)") != 0))
      result = both(result, parity(text));
    return result;
  }

  Literal parity(Text& text) {
    Literal result = factor(text);
    while (text.take("^")) {
      const Literal other = factor(text);
      result = both(either(result, other), both(result, other) ^ 1U);
    }
    return result;
  }

  Literal factor(Text& text) {
    if (text.take("!")) return factor(text) ^ 1U;
    const bool bracketed = text.take("(");
    Literal result = bracketed ? sum(text) : named(text);
    if (bracketed && !text.take(")")) fail(text);
    while (text.take("'")) result ^= 1U;
    return result;
  }

  /// A constant, an input pin, or a flip-flop's state or its inverse.
  Literal named(Text& text) {
    const std::string_view name = text.rest.substr(0, text.rest.find_first_of(" \t!'^&*|+()"));
    text.rest.remove_prefix(name.size());
    if (name == "0" || name == "1") return name == "1" ? 1 : 0;
    for (const auto& [pin, net] : text.cell.pins) {
      if (pin->name == name) return literal_of(net);
    }
    const LibertyGroup* const flip_flop = text.cell.type->find("ff");
    const std::vector<std::string> states = split(flip_flop == nullptr ? "" : flip_flop->name, ',');
    const auto state = std::ranges::find(states, name);
    if (name.empty() || state == states.end()) fail(text);
    return states_.at(&text.cell) ^ (state == states.begin() ? 0U : 1U);
  }

  [[noreturn]] static void fail(const Text& text) {
    throw InputError(fmt::format("the Liberty file's cell {} has a function that cannot be read",
                                 excerpt(text.cell.type->name)));
  }

  GateSimulator& simulator_;
  std::vector<std::pair<const Netlist::Cell*, const LibertyGroup*>> drivers_;  // per net; null for an input
  std::map<const Netlist::Cell*, Literal> states_;
};

GateSimulator::GateSimulator(const Netlist& netlist) { const Compiler compiler(netlist, *this); }

void GateSimulator::settle() {
  for (const Gate& gate : gates_) nodes_[gate.node] = value_of(gate.a) & value_of(gate.b);
}

void GateSimulator::clock() {
  for (FlipFlop& each : flip_flops_) each.taken = value_of(each.next);
  for (const FlipFlop& each : flip_flops_) nodes_[each.node] = each.taken;
}

}  // namespace flitwave
