#include "flitwave/tb/cost/netlist.hpp"

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

std::vector<double> energy_per_toggle(const Netlist& netlist, const Liberty& liberty, double slew_ns) {
  std::vector<double> load_pf(netlist.nets.size());
  for (const Netlist::Cell& cell : netlist.cells) {
    for (const auto& [pin, net] : cell.pins)
      load_pf[net] += is_output(*pin) ? 0 : liberty.capacitance_pf(*pin);
  }
  std::vector<double> energy(load_pf.size());
  const double volts = liberty.volts();
  std::ranges::transform(load_pf, energy.begin(), [&](double load) { return load * volts * volts / 2; });

  std::map<std::pair<const LibertyGroup*, double>, double> looked_up;  // most cells repeat a pin and a load
  for (const Netlist::Cell& cell : netlist.cells) {
    for (const auto& [pin, net] : cell.pins) {
      const double load = is_output(*pin) ? load_pf[net] : 0;
      const auto [entry, is_new] = looked_up.try_emplace({pin, load});
      if (is_new) entry->second = liberty.internal_pj(*pin, load, slew_ns);
      energy[net] += entry->second;
    }
  }
  return energy;
}

}  // namespace

/// The lines that matter are `.gate TYPE PIN=NET ...`, its `.cname NAME`, and `.conn NET ALIAS`.
Netlist::Netlist(const Synthesis& synthesis, const Liberty& liberty) {
  const auto net_named = [this](const std::string& name) {
    return nets.try_emplace(name, nets.size()).first->second;
  };
  for (const std::string& line : split(synthesis.blif, '\n')) {
    const std::vector<std::string> words = split(line, ' ');
    if (line.starts_with(".gate ")) {
      Cell& cell = cells.emplace_back(Cell{&liberty.cell(words.at(1))});
      for (const std::string& word : std::span(words).subspan(2)) {
        const std::size_t equals = word.find('=');
        cell.pins.emplace_back(&Liberty::pin(*cell.type, word.substr(0, equals)),
                               net_named(word.substr(equals + 1)));
      }
    } else if (line.starts_with(".cname ")) {
      const LibertyGroup& type = *cells.back().type;
      if (type.number("area") <= 0)
        throw InputError(fmt::format("the Liberty file gives the cell {} no area", excerpt(type.name)));
      area_by_block[block_of(words.at(1))] += type.number("area");
      leakage_mw += liberty.leakage_mw(type);
    } else if (line.starts_with(".conn ")) {
      const Net net = net_named(words.at(1));
      nets[words.at(2)] = net;
    }
  }
  toggle_pj = energy_per_toggle(*this, liberty, synthesis.slew_ns);
}

std::optional<Net> Netlist::find(const std::string& name) const {
  const auto found = nets.find(name);
  return found == nets.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace flitwave
