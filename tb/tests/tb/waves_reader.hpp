// Reads a waveform back through GTKWave's own tools, so that the tests see what a viewer would.
#pragma once

#include <map>
#include <sstream>
#include <stdexcept>
#include <string>

#include <fmt/format.h>

#include "flitwave/models/core/types.hpp"
#include "support/program.hpp"

namespace flitwave {

/// Stands for z and x.
inline constexpr std::int64_t kNothing = -1;

/// A value by the cycle or time that it belongs to.
using Timeline = std::map<std::int64_t, std::int64_t>;

class ReadBack {
 public:
  /// `period` is the clock's, in the dump's unit of time.
  ReadBack(const Folder& folder, const std::string& file, std::int64_t period = 1000) : period_(period) {
    const ProgramRun ran =
        folder.run(file.ends_with(".fst")
                       ? "fst2vcd " + file
                       : fmt::format("vcd2fst {} back.fst >&2 && fst2vcd back.fst && rm back.fst", file));
    if (ran.exit_code != 0) throw std::runtime_error(file + " does not open: " + ran.err);
    std::istringstream words(ran.out);
    read_changes(words, read_names(words));
  }

  /// Names start below the scope `fabric`.
  std::int64_t at(const std::string& name, Cycle cycle) const {
    const Timeline& timeline = changes.at("fabric." + name);
    const auto after = timeline.upper_bound(cycle * period_);
    return after == timeline.begin() ? kNothing : std::prev(after)->second;
  }

  /// Every cycle in which the signal is not at rest.
  Timeline active(const std::string& name, std::int64_t rest = kNothing) const {
    Timeline found;
    for (Cycle cycle = first(); cycle <= last(); ++cycle) {
      if (at(name, cycle) != rest) found[cycle] = at(name, cycle);
    }
    return found;
  }

  Cycle first() const { return changes.at("fabric.clk").begin()->first / period_; }
  Cycle last() const { return changes.at("fabric.clk").rbegin()->first / period_; }
  bool has_router(RouterId id) const {
    return changes.contains(fmt::format("fabric.router_{}.port_0.in_valid", id));
  }

  std::map<std::string, Timeline> changes;

 private:
  using Names = std::map<std::string, std::string>;  // by code

  static Names read_names(std::istream& words) {
    Names names;
    std::string scope;
    for (std::string word, code, name; words >> word && word != "$enddefinitions";) {
      if (word == "$scope" && words >> word >> name && name != "SystemC") scope += name + ".";
      if (word == "$upscope") scope.erase(scope.rfind('.', scope.size() - 2) + 1);
      if (word == "$var" && words >> word >> word >> code >> name) names[code] = scope + name;
    }
    return names;
  }

  void read_changes(std::istream& words, const Names& names) {
    std::int64_t time = 0;
    for (std::string word; words >> word;) {
      if (word[0] == '#' && std::stoll(word.substr(1)) < time)
        throw std::runtime_error("time runs backwards");
      if (word[0] == '#') time = std::stoll(word.substr(1));
      if (word[0] == '#' || word[0] == '$') continue;
      std::string code = word.substr(1);
      const std::string bits = word[0] == 'b' ? code : word.substr(0, 1);
      if (word[0] == 'b') words >> code;
      changes[names.at(code)][time] =
          bits.find_first_of("xz") == std::string::npos ? std::stoll(bits, nullptr, 2) : kNothing;
    }
  }

  std::int64_t period_;
};

}  // namespace flitwave
