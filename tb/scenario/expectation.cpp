#include "flitwave/tb/scenario/expectation.hpp"

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"

namespace flitwave {

const Json* find_result(const Json& json, const std::string& name) {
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

bool Expectation::holds_for(const Json& actual) const {
  if (wanted.is_object())
    return actual.is_number() && actual.get<double>() >= least && actual.get<double>() <= most;
  if (wanted.is_string() && actual.is_string()) {
    return canonical_name(wanted.get<std::string>()) == canonical_name(actual.get<std::string>());
  }
  return wanted == actual;
}

std::string Expectation::wanted_text() const {
  if (!wanted.is_object()) return json_word(wanted);
  if (least == -kNoBound) return fmt::format("at most {}", most);
  if (most == kNoBound) return fmt::format("at least {}", least);
  return fmt::format("from {:.12g} to {:.12g}", least, most);
}

Json judge(const std::vector<Expectation>& expectations, const Json& results) {
  Json verdicts = Json::array();
  for (const Expectation& expectation : expectations) {
    const Json* actual = &results;
    for (const std::string& name : split(expectation.key, '.'))
      actual = actual == nullptr ? nullptr : find_result(*actual, name);
    const Json found = actual == nullptr ? Json() : *actual;
    verdicts.push_back({{"key", expectation.key},
                        {"expected", expectation.wanted_text()},
                        {"actual", found},
                        {"held", expectation.holds_for(found)}});
  }
  return verdicts;
}

}  // namespace flitwave
