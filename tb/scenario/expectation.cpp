#include "flitwave/tb/scenario/expectation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/yaml/section.hpp"
#include "flitwave/tb/stats/results.hpp"

namespace flitwave {
namespace {

constexpr double kHuge = 1e300;

/// What a map holds under a name, or a list at an index. An index past the end gives null.
const Json* member(const Json& json, const std::string& name) {
  static const Json kNull;
  if (json.is_array()) {
    const std::int64_t index = parse_integer(name).value_or(-1);
    if (index < 0) return nullptr;
    return index < std::ssize(json) ? &json[index] : &kNull;
  }
  for (auto item = json.begin(); json.is_object() && item != json.end(); ++item) {
    if (canonical_name(item.key()) == name) return &*item;
  }
  return nullptr;
}

std::string suggest_member(const Json& json, std::string_view name) {
  std::vector<std::string_view> names;
  for (auto item = json.begin(); json.is_object() && item != json.end(); ++item)
    names.emplace_back(item.key());
  return json.is_array() ? "a list takes an index" : suggest(name, names);
}

/// A bound from a higher layer replaces those of the other form.
void read_range(const Value& value, Expectation& expectation) {
  Section bounds(value, {"min", "max", "near", "within"});
  const auto layer = [&](std::string_view key) {
    return bounds.peek(key) ? bounds.peek(key)->layer() : std::numeric_limits<int>::min();
  };
  const std::string_view decider = std::ranges::max({"min", "max", "near", "within"}, {}, layer);
  if (decider == "near" || decider == "within") {
    const double centre = bounds.record("near", bounds.require("near", "30").number(-kHuge, kHuge));
    const Value within = bounds.require("within", "5%");
    const std::string_view text = within.node().text;
    const bool relative = text.ends_with('%');
    const double amount = parse_number(trim(text.substr(0, text.size() - (relative ? 1 : 0)))).value_or(-1);
    if (amount < 0) within.expected("a tolerance such as 5% or 0.5");
    bounds.record("within", relative ? Json(fmt::format("{}%", amount)) : Json(amount));
    const double tolerance = relative ? std::abs(centre) * amount / 100 : amount;
    expectation.least = centre - tolerance;
    expectation.most = centre + tolerance;
  } else {
    if (value.node().entries.empty()) value.expected("a value, {min, max} or {near, within}");
    expectation.least = bounds.peek("min") ? bounds.number("min", 0, -kHuge, kHuge) : -kHuge;
    expectation.most = bounds.peek("max") ? bounds.number("max", 0, -kHuge, kHuge) : kHuge;
    if (expectation.least > expectation.most) value.fail("min is above max, so this can never hold");
    bounds.refuse_unread({"near", "within"}, decider, "a range given by min and max");
  }
  expectation.wanted = bounds.resolved();
}

/// In blank results, a null stands for a number.
Json read_exact(const Value& value, const std::string& key, const Json& blank) {
  if (key == "status") return value.choice(kStatuses).name;
  if (blank.is_string() || (key == "reason" && value.node().kind != Node::Kind::null)) return value.text();
  if (blank.is_boolean()) return value.flag();
  if (value.node().kind == Node::Kind::null && blank.is_null()) return nullptr;
  if (const auto integer = parse_integer(value.node().text)) return *integer;
  if (const auto number = parse_number(value.node().text)) return *number;
  value.expected("a number, {min, max} or {near, within}");
}

class ExpectationReader {
 public:
  /// Keys may be dotted, nested or both.
  void read(const Value& value, const std::string& key, const Json& blank) {
    if (!blank.is_structured()) return add(value, key, blank);
    const bool left_empty = key.empty() && value.node().kind == Node::Kind::null;
    if (!value.node().is_map() && !left_empty) {
      value.fail(fmt::format("expected single results, such as latency.mean: {{max: 40}}; {}",
                             suggest_member(blank, "")));
    }
    for (const Entry& entry : value.node().entries) {
      const Json* inner = &blank;
      for (const std::string& name : split(entry.key, '.')) {
        const Json* const found = member(*inner, name);
        if (found == nullptr) {
          Value(entry.typed_key, value.key())
              .fail(fmt::format("unknown result {}; {}", excerpt(entry.typed_key->text),
                                suggest_member(*inner, name)));
        }
        inner = found;
      }
      read(value.child(entry), key.empty() ? entry.key : fmt::format("{}.{}", key, entry.key), *inner);
    }
  }

  std::vector<Expectation> expectations;

 private:
  void add(const Value& value, const std::string& key, const Json& blank) {
    Expectation expectation{key};
    if (value.node().is_map() && (blank.is_number() || blank.is_null())) {
      read_range(value, expectation);
    } else {
      expectation.wanted = read_exact(value, key, blank);
    }
    const auto [seen, is_new] = seen_.try_emplace(key, expectations.size(), value.layer());
    auto& [position, layer] = seen->second;
    if (is_new) return expectations.push_back(expectation);
    if (layer == value.layer()) value.fail("this result is already expected");
    if (layer < value.layer()) expectations[position] = expectation;
    layer = std::max(layer, value.layer());
  }

  std::map<std::string, std::pair<std::size_t, int>> seen_;  // key -> position, layer
};

}  // namespace

bool Expectation::holds_for(const Json& actual) const {
  if (wanted.is_object())
    return actual.is_number() && actual.get<double>() >= least && actual.get<double>() <= most;
  if (wanted.is_string() && actual.is_string()) {
    return canonical_name(wanted.get<std::string>()) == canonical_name(actual.get<std::string>());
  }
  return wanted == actual;
}

std::string Expectation::wanted_text() const {
  if (!wanted.is_object()) return wanted.is_string() ? wanted.get<std::string>() : json_line(wanted);
  if (least == -kHuge) return fmt::format("at most {}", most);
  if (most == kHuge) return fmt::format("at least {}", least);
  return fmt::format("from {:.12g} to {:.12g}", least, most);
}

std::vector<Expectation> read_expectations(const Value& expect, const Json& blank_results) {
  ExpectationReader reader;
  reader.read(expect, "", blank_results);
  return reader.expectations;
}

Json judge(const std::vector<Expectation>& expectations, const Json& results) {
  Json verdicts = Json::array();
  for (const Expectation& expectation : expectations) {
    const Json* actual = &results;
    for (const std::string& name : split(expectation.key, '.'))
      actual = actual == nullptr ? nullptr : member(*actual, name);
    const Json found = actual == nullptr ? Json() : *actual;
    verdicts.push_back({{"key", expectation.key},
                        {"expected", expectation.wanted_text()},
                        {"actual", found},
                        {"held", expectation.holds_for(found)}});
  }
  return verdicts;
}

}  // namespace flitwave
