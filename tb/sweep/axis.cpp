#include "flitwave/tb/sweep/axis.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

void refuse_too_many(std::uint64_t points) {
  if (points <= kMaxSweepPoints) return;
  throw InputError(fmt::format("this makes {} points, and a sweep has a limit of {}", grouped(points),
                               grouped(kMaxSweepPoints)));
}

/// Splits the text at the commas that are outside brackets and quotes.
std::vector<std::string> listed_values(std::string_view text) {
  std::vector<std::string> values(1);
  int depth = 0;
  char quote = 0;
  char previous = ',';  // the last letter other than a space
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote == 0 && depth == 0 && letter == ',') {
      values.emplace_back();
    } else {
      values.back() += letter;
    }
    if (quote != 0) {
      const bool escapes = text.substr(at).starts_with(quote == '"' ? "\\" : "''");
      if (escapes) values.back() += text.substr(++at, 1);
      if (!escapes && letter == quote) quote = 0;
    } else if (letter == '"' || letter == '\'') {
      if (std::string_view(",:[{").find(previous) != std::string_view::npos) quote = letter;
    } else if (letter == '[' || letter == '{') {
      ++depth;
    } else if ((letter == ']' || letter == '}') && --depth < 0) {
      break;
    }
    if (letter != ' ') previous = letter;
  }
  if (depth != 0 || quote != 0) throw InputError("a bracket or a quote has no partner");
  for (std::string& value : values) value = std::string(trim(value));
  if (std::ranges::any_of(values, &std::string::empty)) throw InputError("a value is missing");
  return values;
}

/// The least power of ten that makes all the numbers whole.
double common_scale(std::span<const double> numbers) {
  for (int decimals = 0; decimals <= 15; ++decimals) {
    const double scale = std::round(std::pow(10, decimals));
    const auto whole = [scale](double number) {
      return std::abs(number * scale) < 1e15 && std::round(number * scale) / scale == number;
    };
    if (std::ranges::all_of(numbers, whole)) return scale;
  }
  throw InputError("a range's numbers have a limit of 15 digits");
}

/// Expands from:to:step. It counts in whole numbers, so that no rounding error builds up. All three
/// may end in one unit.
std::vector<std::string> range_values(std::string_view text) {
  const std::vector<std::string> parts = split(text, ':');
  const std::string_view unit = trim(text.substr(text.find_last_of("0123456789:") + 1));
  std::vector<double> numbers;
  for (const std::string& part : parts) {
    const std::string_view typed = trim(part);
    const std::optional<double> number = typed.ends_with(unit)
                                             ? parse_number(trim(typed.substr(0, typed.size() - unit.size())))
                                             : std::nullopt;
    if (number) numbers.push_back(*number);
  }
  if (parts.size() != 3 || numbers.size() != 3)
    throw InputError(
        "expected a range of three plain numbers, from:to:step, such as 0.1:0.9:0.1; or of three with one "
        "unit");
  const double scale = common_scale(numbers);
  const std::int64_t from = std::llround(numbers[0] * scale);
  const std::int64_t span = std::llround(numbers[1] * scale) - from;
  const std::int64_t step = std::llround(numbers[2] * scale);
  if (step == 0 || (span != 0 && (span < 0) != (step < 0)))
    throw InputError(fmt::format("a step of {} never leads from {} to {}", parts[2], parts[0], parts[1]));
  refuse_too_many(span / step + 1);
  std::vector<std::string> values;
  for (std::int64_t index = 0; index <= span / step; ++index)
    values.push_back(fmt::format("{}{}", static_cast<double>(from + index * step) / scale, unit));
  return values;
}

Axis parse_axis(std::string_view text) {
  const std::size_t equals = text.find('=');
  Axis axis{canonical_name(trim(text.substr(0, equals)))};
  const std::vector<std::string> parts = split(axis.key, '.');
  if (equals == std::string_view::npos || std::ranges::any_of(parts, &std::string::empty))
    throw InputError("expected KEY=a,b,c or KEY=from:to:step, such as router.vcs=2,4,8");
  if (parts.front() == "expect") throw InputError("a sweep does not apply expect");
  for (const std::string& value : listed_values(text.substr(equals + 1))) {
    const bool is_range = value.find(':') < value.find_first_of("[{\"'");
    std::ranges::copy(is_range ? range_values(value) : std::vector{value}, std::back_inserter(axis.values));
    refuse_too_many(axis.values.size());
  }
  return axis;
}

}  // namespace

std::vector<Axis> parse_axes(std::span<const std::string> texts, std::size_t designs) {
  std::vector<Axis> axes;
  std::uint64_t points = designs;
  refuse_too_many(points);
  for (const std::string& text : texts) {
    try {
      Axis axis = parse_axis(text);
      if (std::ranges::count(axes, axis.key, &Axis::key) > 0) throw InputError("this key is varied twice");
      refuse_too_many(points *= axis.values.size());
      axes.push_back(std::move(axis));
    } catch (const InputError& error) {
      throw InputError(fmt::format("--vary {}: {}", excerpt(text), error.what()));
    }
  }
  return axes;
}

std::vector<std::vector<std::string>> product_of(std::span<const Axis> axes) {
  std::vector<std::vector<std::string>> choices(1);
  for (const Axis& axis : axes) {
    std::vector<std::vector<std::string>> longer;
    for (const std::vector<std::string>& choice : choices) {
      for (const std::string& value : axis.values) longer.emplace_back(choice).push_back(value);
    }
    choices = std::move(longer);
  }
  return choices;
}

}  // namespace flitwave
