// The `expect` section. The results that it names also tell which model a scenario is written for.
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/job/account.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"
#include "flitwave/tb/scenario/yaml/document.hpp"
#include "flitwave/tb/stats/results_json.hpp"

namespace flitwave {
namespace {

std::string suggest_member(const Json& json, std::string_view name) {
  std::vector<std::string_view> names;
  for (auto item = json.begin(); json.is_object() && item != json.end(); ++item)
    names.emplace_back(item.key());
  return json.is_array() ? "a list takes an index" : suggest(name, names);
}

/// Reads {min, max} or {near, within}. The form that a higher layer uses overrides the other.
void read_range(const Value& value, Expectation& expectation) {
  Section bounds(value, {"min", "max", "near", "within"});
  if (value.node().entries.empty()) value.expected("a value, {min, max} or {near, within}");
  const std::string_view decider = bounds.ruling_key({"min", "max", "near", "within"});
  if (decider == "near" || decider == "within") {
    const double centre = bounds.record("near", bounds.require("near", "30").number(-kNoBound, kNoBound));
    const Value within = bounds.require("within", "5%");
    const bool relative = within.percentage().has_value();
    const double amount = within.percentage().value_or(parse_number(trim(within.node().text)).value_or(-1));
    if (amount < 0) within.expected("a tolerance such as 5% or 0.5");
    bounds.record("within", relative ? Json(fmt::format("{}%", amount)) : Json(amount));
    const double tolerance = relative ? std::abs(centre) * amount / 100 : amount;
    expectation.least = centre - tolerance;
    expectation.most = centre + tolerance;
  } else {
    if (bounds.peek("min")) expectation.least = bounds.number("min", 0, -kNoBound, kNoBound);
    if (bounds.peek("max")) expectation.most = bounds.number("max", 0, -kNoBound, kNoBound);
    if (expectation.least > expectation.most) value.fail("min is above max, so this can never hold");
    bounds.refuse_unread({"near", "within"}, decider, "a range given by min and max");
  }
  expectation.wanted = bounds.resolved();
}

/// `blank` is the result before any run, which gives its type. A null there stands for a number.
Json read_exact(const Value& value, const std::string& key, const Json& blank) {
  if (key == "status") return value.choice(kStatuses).name;
  if (blank.is_string() ||
      ((key == "reason" || key == "held_back_by") && value.node().kind != Node::Kind::null))
    return value.text();
  if (blank.is_boolean()) return value.flag();
  if (value.node().kind == Node::Kind::null && blank.is_null()) return nullptr;
  if (const auto integer = parse_integer(value.node().text)) return *integer;
  if (const auto number = parse_number(value.node().text)) return *number;
  value.expected("a number, {min, max} or {near, within}");
}

class ExpectationReader {
 public:
  /// Reads all that is expected under `key`, whose results have the shape of `blank`. Keys may be dotted.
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
        const Json* const found = find_result(*inner, name);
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

bool expects_any_of(const Section& root, const Json& results) {
  const std::optional<Value> expect = root.peek("expect");
  return expect && std::ranges::any_of(expect->node().entries, [&](const Entry& entry) {
           return results.contains(entry.key.substr(0, entry.key.find('.')));
         });
}

bool expects_steps(const Section& root) { return expects_any_of(root, step_figures({}, 0)); }

/// Results with every key that the model can give.
Json blank_results_of(Model model, const Section& root, const Scenario& scenario) {
  if (model == Model::steps) return step_results_json({}, 0, root.resolved());
  Results blank = blank_results(scenario.traffic);
  blank.deadlock = Deadlock{.cycle = {Waiter{}}};  // so that the keys of a failed run can be expected too
  blank.hardware.deflects = scenario.fabric.router.traits().deflects;
  blank.hardware.has_output_queues = scenario.fabric.router.has_output_queues();
  blank.hardware.depths.tiers = {0};
  blank.failed_check = FailedCheck{};
  if (scenario.collective) blank.collective = scenario.collective(scenario.fabric)->figures();
  if (scenario.job) add_blank_job(*scenario.job, blank);
  Json json = results_json(blank, root.resolved(), scenario.scale);
  json["links"] = links_json(blank);
  return json;
}

/// The model whose results `expect` is about. `flitwave steps` claims it unless it names a hardware result.
Model model_expected(const Section& root, const Scenario& scenario, std::optional<Model> asked) {
  if (asked != Model::steps || expects_steps(root)) return own_model(root);
  Json hardware_only = blank_results_of(Model::hardware, root, scenario);
  const Json steps = blank_results_of(Model::steps, root, scenario);
  for (const auto& item : steps.items()) {
    if (item.key() != "fingerprint" || own_model(root) == Model::steps) hardware_only.erase(item.key());
  }
  return expects_any_of(root, hardware_only) ? Model::hardware : Model::steps;
}

}  // namespace

Model own_model(const Section& root) {
  const std::optional<Value> steps = root.peek("steps");
  return (steps && !steps->is_word("none")) || expects_steps(root) ? Model::steps : Model::hardware;
}

Model own_model(const std::string& text, const std::filesystem::path& path,
                std::span<const std::string> settings) {
  return own_model(Section({assemble_document(text, path, settings).root, ""}, keys_of("")));
}

void read_expect(Section& root, std::optional<Model> asked, Scenario& scenario) {
  const std::optional<Value> expect = root.take_unless("expect", "none");
  if (!expect) return;
  const Model model = model_expected(root, scenario, asked);
  ExpectationReader reader;
  reader.read(*expect, "", blank_results_of(model, root, scenario));
  if (model != scenario.model) {
    scenario.warnings.push_back(
        fmt::format("expect: is about the results of 'flitwave {}', so it is not applied",
                    name_of(kModelCommands, model)));
    return;
  }
  scenario.expectations = std::move(reader.expectations);
  Json resolved = Json::object();
  for (const Expectation& expectation : scenario.expectations) resolved[expectation.key] = expectation.wanted;
  root.record("expect", resolved);
}

}  // namespace flitwave
