// A standard-cell library in the Liberty format, as far as area, power and logic need it. OpenSTA reads the
// timing. Its version 2.0.17 charges each toggle for both a rise and a fall, so power is worked out here.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace flitwave {

/// Such as `cell (NAND2X1) { ... }`. An attribute with several values has them joined by commas.
struct LibertyGroup {
  std::string kind;
  std::string name;
  std::map<std::string, std::string, std::less<>> attributes;
  std::vector<LibertyGroup> groups;

  /// Empty if there is none.
  std::string_view text(std::string_view attribute) const;

  /// Throws InputError if there is none.
  double number(std::string_view attribute) const;

  /// The first of this kind, and of this name if one is given; or null.
  const LibertyGroup* find(std::string_view of_kind, std::optional<std::string_view> of_name = {}) const;
};

inline bool is_output(const LibertyGroup& group) {
  return group.kind == "pin" && group.text("direction") == "output";
}

class Liberty {
 public:
  /// Reads the file given, or else the OSU cells. Throws InputError, which names any kind of cell that
  /// synthesis needs and the file lacks.
  explicit Liberty(const std::optional<std::string>& path);

  const std::string& text() const { return text_; }
  const std::string& name() const { return library_.name; }

  /// These throw InputError if the library lacks what they give.
  const LibertyGroup& cell(std::string_view name) const;
  static const LibertyGroup& pin(const LibertyGroup& cell, std::string_view name);
  double leakage_mw(const LibertyGroup& cell) const;
  double capacitance_pf(const LibertyGroup& pin) const;
  double volts() const;

  /// The buffer of least area.
  const LibertyGroup& buffer() const { return *buffer_; }

  /// The energy within a cell for one toggle of a pin: the mean of rise and fall, over all its conditions.
  double internal_pj(const LibertyGroup& pin, double load_pf, double slew_ns) const;

 private:
  double unit(std::string_view attribute) const;
  double look_up(const LibertyGroup& table, double load_pf, double slew_ns) const;

  std::string text_;
  LibertyGroup library_;
  std::map<std::string_view, const LibertyGroup*> cells_;
  const LibertyGroup* buffer_ = nullptr;
  double picofarads_ = 1;  // the library's units
  double nanoseconds_ = 1;
  double volts_ = 1;
};

}  // namespace flitwave
