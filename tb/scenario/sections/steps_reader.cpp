// The step model's keys. They are also checked for a run of the hardware, which warns that it ignores them.
#include <fmt/format.h>

#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {
namespace {

constexpr std::array<Named<bool>, 2> kStepSwitchings{{{"queued", false}, {"hot_potato", true}}};
constexpr std::array<Named<bool>, 2> kStepPorts{{{"multi", false}, {"single", true}}};

std::optional<std::uint32_t> read_limit(Section& section, std::string_view key, std::uint32_t least,
                                        std::uint32_t most) {
  section.record(key, "none");
  const std::optional<Value> value = section.take_unless(key, "none");
  if (!value) return std::nullopt;
  const std::string what = fmt::format("a whole number from {} to {}, or none for no limit", least, most);
  return section.record(key, value->integer(least, most, what));
}

std::uint32_t read_queue_limit(Section& section, std::string_view key) {
  return read_limit(section, key, 1, 1'000'000'000).value_or(kUnbounded);
}

std::optional<unsigned> read_random_bits(Section& section, std::string_view key) {
  return read_limit(section, key, 0, kMaxRandomBits);
}

KeyTable step_table(StepParams& params) {
  return {{"switching", params.hot_potato, kStepSwitchings},
          {"ports", params.single_port, kStepPorts},
          {"priority", params.priority, kStepPriorities},
          {"queue_limit", params.queue_limit, read_queue_limit},
          {"router_limit", params.router_limit, read_queue_limit}};
}

/// These keys belong to the `routing` section.
KeyTable valiant_table(StepParams& params) {
  return {{"barrier", params.barrier}, {"random_bits", params.random_bits, read_random_bits}};
}

void read_valiant_keys(Section& root, Scenario& scenario) {
  Section section = root.section("routing");
  StepParams& params = scenario.steps;
  read_keys(section, valiant_table(params));
  const bool in_steps = scenario.model == Model::steps;
  if (in_steps) {
    Json resolved = root.resolved()["routing"];
    resolved.update(section.resolved());
    root.record("routing", resolved);
  }
  if (in_steps && scenario.fabric.routing->traits().intermediates == Intermediates::always) return;
  const auto warn_of = [&](std::string_view key) {
    scenario.warnings.push_back(fmt::format("routing.{} is ignored: it applies only to {}", key,
                                            in_steps ? "valiant" : "'flitwave steps', not to the hardware"));
  };
  if (params.barrier) warn_of("barrier");
  if (params.random_bits) warn_of("random_bits");
}

/// Refuses the traffic keys that the step model cannot follow, and turns a steady flow into a batch of one.
void fit_to_steps(const Section& typed, Json& resolved, Flow* flow, Scenario& scenario) {
  const Keys followed =
      pattern_keys() + typed.plugins().patterns.keys() +
      Keys{"load",    "packet_flits", "packet_bytes", "packet_shares", "packets_per_terminal",
           "sources", "name",         "flows",        "packets"};
  for (const auto& item : resolved.items()) {
    if (typed.peek(item.key()) && std::ranges::find(followed, item.key()) == followed.end())
      typed.fail(item.key(), "this key does not apply to the step model, which takes a pattern or packets");
  }
  if (flow == nullptr || flow->packets_per_terminal) return;
  flow->packets_per_terminal = 1;
  resolved.erase("load");
  resolved["packets_per_terminal"] = 1;
  const std::string warning =
      "the step model has no load, so each terminal sends one packet; packets_per_terminal sets the number";
  if (typed.peek("load") && std::ranges::count(scenario.warnings, warning) == 0)
    scenario.warnings.push_back(warning);
}

void fit_traffic_to_steps(Section& root, Scenario& scenario) {
  const Section typed = root.section("traffic");
  Json resolved = root.resolved()["traffic"];
  std::vector<Flow>& flows = scenario.traffic.flows;
  const bool listed = resolved.contains("flows");
  fit_to_steps(typed, resolved, listed || flows.empty() ? nullptr : flows.data(), scenario);
  if (listed) {
    const std::vector<Value> items = typed.peek("flows")->list("a list of flows");
    for (std::size_t at = 0; at < flows.size(); ++at)
      fit_to_steps(typed.nested(items[at], typed.all_keys_of("traffic.flows.N")), resolved["flows"][at],
                   &flows[at], scenario);
  }
  root.record("traffic", resolved);
}

}  // namespace

Keys step_keys() { return names_of(step_table); }
Keys valiant_step_keys() { return names_of(valiant_table); }

void read_steps(Section& root, Scenario& scenario) {
  const std::optional<Value> given = root.peek("steps");
  const bool turned_off = given && given->is_word("none");
  Section section =
      turned_off ? Section({std::make_shared<Node>(Node{.place = given->node().place}), "steps"}, step_keys())
                 : root.section("steps");
  scenario.steps.hot_potato = scenario.fabric.router.traits().deflects;
  read_keys(section, step_table(scenario.steps), {"switching"});
  if (!scenario.steps.hot_potato) read_keys(section, step_table(scenario.steps));
  section.refuse_unread(step_keys(), "switching",
                        "hot-potato routing, which has no queues and serves the nearest first");
  read_valiant_keys(root, scenario);
  if (scenario.model == Model::hardware) {
    if (given && !turned_off)
      scenario.warnings.emplace_back("steps: is ignored: it applies only to 'flitwave steps'");
    return;
  }
  if (scenario.steps.hot_potato && peek_routing(root).plugin != nullptr)
    section.fail("switching", "hot-potato routing picks its own hops, so it takes no plug-in's routing");
  if (scenario.steps.hot_potato) section.blaming_keys([&] { require_hot_potato(*scenario.fabric.routing); });
  if (!scenario.fabric.dead_links.empty())
    root.section("faults").fail("reroute", "the step model always routes round faults");
  fit_traffic_to_steps(root, scenario);
  root.record("steps", section.resolved());
}

}  // namespace flitwave
