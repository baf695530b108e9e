#include "flitwave/tb/waves/vcd_writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/stats/results_json.hpp"

namespace flitwave {
namespace {

/// A signal's short code in the dump. Codes count through the printable characters with no gap, which
/// GTKWave reads fastest.
std::string code_for(std::size_t index) {
  constexpr std::size_t kPrintable = '~' - '!' + 1;
  std::string code;
  for (std::size_t left = index + 1; left > 0; left = (left - 1) / kPrintable) {
    code += static_cast<char>('!' + (left - 1) % kPrintable);
  }
  return code;
}

std::string timescale(unsigned power) {
  constexpr std::array kUnits{"ps", "ns", "us", "ms"};
  return fmt::format("1{}{}", std::string(power % 3, '0'), kUnits.at(power / 3));
}

void change_scope(std::vector<std::string>& open, const std::vector<std::string>& wanted, std::string& text) {
  const auto shared = static_cast<std::size_t>(std::ranges::mismatch(open, wanted).in1 - open.begin());
  for (; open.size() > shared; open.pop_back()) text += "$upscope $end\n";
  while (open.size() < wanted.size())
    text += fmt::format("$scope module {} $end\n", open.emplace_back(wanted[open.size()]));
}

}  // namespace

std::string range_suffix(const Signal& signal) {
  return signal.width == 1 ? "" : fmt::format("[{}:0]", signal.width - 1);
}

VcdWriter::VcdWriter(const std::vector<Signal>& signals, unsigned unit_power, Sink sink)
    : sink_(std::move(sink)) {
  std::string header = fmt::format("$version Flitwave {} $end\n$timescale {} $end\n", program_version(),
                                   timescale(unit_power));
  std::vector<std::string> open;
  for (const Signal& signal : signals) {
    std::vector<std::string> scopes = split(signal.name, '.');
    const std::string leaf = std::move(scopes.back());
    scopes.pop_back();
    change_scope(open, scopes, header);
    variables_.push_back({signal.value, 0, signal.width, code_for(variables_.size())});
    header += fmt::format("$var wire {} {} {}{}{} $end\n", signal.width, variables_.back().code, leaf,
                          signal.width == 1 ? "" : " ", range_suffix(signal));
  }
  change_scope(open, {}, header);
  sink_(header + "$enddefinitions $end\n");
}

void VcdWriter::write_changes(std::uint64_t time, std::size_t count) {
  text_ = fmt::format("#{}\n{}", time, started_ ? "" : "$dumpvars\n");
  for (Variable& variable : std::span(variables_).first(started_ ? count : variables_.size())) {
    if (*variable.value != variable.written || !started_) append_value(variable);
  }
  if (!std::exchange(started_, true)) text_ += "$end\n";
  sink_(text_);
}

void VcdWriter::write_nothing() {
  for (Variable& variable : variables_) variable.value = &kNoValue;
  write_changes(0, variables_.size());
}

void VcdWriter::append_value(Variable& variable) {
  const SignalValue value = variable.written = *variable.value;
  if (variable.width > 1) text_ += 'b';
  if (value == kNoValue && variable.width < 64) {
    text_ += 'z';
  } else {
    std::array<char, 64> bits;
    text_.append(bits.data(), std::to_chars(bits.data(), bits.data() + bits.size(), value, 2).ptr);
  }
  if (variable.width > 1) text_ += ' ';
  text_.append(variable.code) += '\n';
}

}  // namespace flitwave
