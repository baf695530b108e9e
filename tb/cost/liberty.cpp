#include "flitwave/tb/cost/liberty.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "flitwave/tb/cost/liberty_parser.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/rtl/tools.hpp"

namespace flitwave {
namespace {

constexpr const char* kOsuCells = "/usr/share/qflow/tech/osu018/osu018_stdcells.lib";

[[noreturn]] void lacks(const LibertyGroup& group, std::string_view what) {
  throw InputError(
      fmt::format("the Liberty file's {} {} has no {}", printable(group.kind), excerpt(group.name), what));
}

std::vector<double> numbers_of(const LibertyGroup& table, std::string_view attribute) {
  std::vector<double> numbers;
  for (const std::string& each : split(table.text(attribute), ',')) {
    const std::optional<double> number = parse_number(trim(each));
    if (!number) lacks(table, fmt::format("list of numbers in {}", attribute));
    numbers.push_back(*number);
  }
  return numbers;
}

/// A gate's function with `x` for each input, such as "!x" for an inverter. Empty unless it has one output.
std::string gate_shape(const LibertyGroup& cell) {
  std::string shape;
  if (std::ranges::count_if(cell.groups, is_output) != 1 || cell.text("dont_use") == "true") return shape;
  const LibertyGroup& output = *std::ranges::find_if(cell.groups, is_output);
  if (cell.find("ff") != nullptr || cell.find("latch") != nullptr || !output.text("three_state").empty())
    return shape;
  for (bool in_name = false; const char letter : output.text("function")) {
    const bool of_name = std::isalpha(static_cast<unsigned char>(letter)) != 0 ||
                         (in_name && std::string_view("_0123456789").find(letter) != std::string_view::npos);
    if (of_name && !in_name) shape += 'x';
    if (letter == '^') shape += letter;
    if (letter == '!' || letter == '\'') shape.insert(0, "!");
    in_name = of_name;
  }
  return shape;
}

}  // namespace

std::string_view LibertyGroup::text(std::string_view attribute) const {
  const auto found = attributes.find(attribute);
  return found == attributes.end() ? std::string_view() : found->second;
}

double LibertyGroup::number(std::string_view attribute) const {
  const std::optional<double> value = parse_number(text(attribute));
  if (!value) lacks(*this, attribute);
  return *value;
}

const LibertyGroup* LibertyGroup::find(std::string_view of_kind,
                                       std::optional<std::string_view> of_name) const {
  const auto found = std::ranges::find_if(groups, [&](const LibertyGroup& each) {
    return each.kind == of_kind && of_name.value_or(each.name) == each.name;
  });
  return found == groups.end() ? nullptr : &*found;
}

Liberty::Liberty(const std::optional<std::string>& path) {
  std::error_code error;
  if (!path && !std::filesystem::exists(kOsuCells, error))
    throw InputError(
        "this needs a library of cells: install the package qflow-tech-osu018, or give --liberty");
  const std::string file = path.value_or(kOsuCells);
  text_ = utf8_text(file, read_whole_file(file));
  library_ = parse_liberty(text_, file);
  picofarads_ = 1e12 * unit("capacitive_load_unit");
  nanoseconds_ = library_.text("time_unit").empty() ? 1 : 1e9 * unit("time_unit");
  volts_ = library_.text("voltage_unit").empty() ? 1 : unit("voltage_unit");

  bool has_flip_flop = false;
  bool has_inverter = false;
  bool has_gate = false;
  for (const LibertyGroup& each : library_.groups) {
    if (each.kind != "cell") continue;
    cells_[each.name] = &each;
    const std::string shape = gate_shape(each);
    const LibertyGroup* const flip_flop = each.find("ff");
    has_flip_flop |=
        flip_flop != nullptr && flip_flop->text("clocked_on").find_first_of("!'") == std::string_view::npos;
    has_inverter |= shape == "!x";
    has_gate |= std::ranges::count(shape, 'x') == 2 && !shape.ends_with("^x");
    if (shape == "x" && (buffer_ == nullptr || each.number("area") < buffer_->number("area")))
      buffer_ = &each;
  }
  const char* const missing = !has_flip_flop       ? "flip-flop for a rising edge"
                              : !has_inverter      ? "inverter"
                              : buffer_ == nullptr ? "buffer"
                              : !has_gate          ? "AND, OR, NAND or NOR of two inputs"
                                                   : nullptr;
  if (missing != nullptr)
    throw InputError(
        fmt::format("{}: synthesis needs a cell that this library lacks: it has no {}", file, missing));
}

/// Such as "1ns" or "1,pf", in seconds, farads and so on.
double Liberty::unit(std::string_view attribute) const {
  std::string given = canonical_name(library_.text(attribute));
  std::erase(given, ',');
  const std::size_t letters = std::min(given.find_first_not_of("0123456789."), given.size());
  const std::optional<double> number = parse_number(given.substr(0, letters));
  const std::size_t prefix =
      given.size() == letters + 2 ? std::string_view(" munpf").find(given[letters]) : 0;
  if (!number || prefix == std::string_view::npos) lacks(library_, attribute);
  return *number / std::pow(1000, prefix);
}

const LibertyGroup& Liberty::cell(std::string_view name) const {
  const auto found = cells_.find(name);
  if (found == cells_.end()) lacks(library_, fmt::format("cell for {}", excerpt(name)));
  return *found->second;
}

const LibertyGroup& Liberty::pin(const LibertyGroup& cell, std::string_view name) {
  const LibertyGroup* const found = cell.find("pin", name);
  if (found == nullptr) lacks(cell, fmt::format("pin {}", excerpt(name)));
  return *found;
}

/// A cell may give its leakage once, or for each state, of which this takes the mean.
double Liberty::leakage_mw(const LibertyGroup& cell) const {
  const double milliwatts = 1e3 * unit("leakage_power_unit");
  if (!cell.text("cell_leakage_power").empty()) return milliwatts * cell.number("cell_leakage_power");
  double total = 0;
  std::map<std::string_view, double> by_state;  // summed over the supplies
  for (const LibertyGroup& each : cell.groups) {
    if (each.kind == "leakage_power") by_state[each.text("when")] += each.number("value");
  }
  if (by_state.empty()) return milliwatts * library_.number("default_cell_leakage_power");
  for (const auto& [state, leakage] : by_state) total += leakage;
  return milliwatts * total / static_cast<double>(by_state.size());
}

double Liberty::capacitance_pf(const LibertyGroup& pin) const {
  return picofarads_ * (pin.text("capacitance").empty() ? library_.number("default_input_pin_cap")
                                                        : pin.number("capacitance"));
}

double Liberty::volts() const { return volts_ * library_.number("nom_voltage"); }

double Liberty::internal_pj(const LibertyGroup& pin, double load_pf, double slew_ns) const {
  std::map<std::pair<std::string_view, std::string_view>, double> by_condition;  // summed over the supplies
  for (const LibertyGroup& power : pin.groups) {
    if (power.kind != "internal_power") continue;
    double& energy = by_condition[{power.text("related_pin"), power.text("when")}];
    for (const LibertyGroup& table : power.groups)
      energy += look_up(table, load_pf, slew_ns) / (table.kind == "power" ? 1 : 2);
  }
  double total = 0;
  for (const auto& [condition, energy] : by_condition) total += energy;
  return picofarads_ * volts_ * volts_ * total /
         static_cast<double>(std::max<std::size_t>(by_condition.size(), 1));
}

/// Interpolates along each axis in turn, from the last, which varies fastest. It does not extrapolate.
double Liberty::look_up(const LibertyGroup& table, double load_pf, double slew_ns) const {
  std::vector<double> values = numbers_of(table, "values");
  const LibertyGroup* const layout = library_.find("power_lut_template", table.name);
  for (int axis = 3; axis > 0 && layout != nullptr; --axis) {
    const std::string_view variable = layout->text(fmt::format("variable_{}", axis));
    if (variable.empty()) continue;
    const std::string index = fmt::format("index_{}", axis);
    const std::vector<double> marks = numbers_of(table.text(index).empty() ? *layout : table, index);
    if (values.size() % marks.size() != 0) lacks(table, "value for each index");
    const double at = variable.ends_with("capacitance") ? load_pf / picofarads_ : slew_ns / nanoseconds_;
    const std::size_t above =
        std::min<std::size_t>(std::ranges::lower_bound(marks, at) - marks.begin(), marks.size() - 1);
    const std::size_t below = above - (above > 0 && at < marks[above] ? 1 : 0);
    const double share = above == below ? 0 : (at - marks[below]) / (marks[above] - marks[below]);
    const std::size_t rows = values.size() / marks.size();
    for (std::size_t row = 0; row < rows; ++row)
      values[row] = std::lerp(values[row * marks.size() + below], values[row * marks.size() + above], share);
    values.resize(rows);
  }
  if (values.size() != 1) lacks(table, "template that fits its values");
  return values.front();
}

}  // namespace flitwave
