// Traffic classes: `router.classes`, and the key by which traffic names one.
#include <cctype>
#include <limits>

#include <fmt/format.h>

#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {
namespace {

VcMask read_vc_list(Section& section, std::string_view key) {
  const Value given = *section.take(key);
  if (given.is_word("all")) {
    section.record(key, "all");
    return kEveryVc;
  }
  constexpr std::string_view kExpected = "a list of VCs, such as [0, 1], or all";
  VcMask vcs = 0;
  for (const unsigned vc : section.record(key, given.integers(kExpected, 0, kMaxVcs - 1))) {
    if ((vcs & bit(vc)) != 0) given.fail(fmt::format("VC {} is listed twice", vc));
    vcs |= bit(vc);
  }
  if (vcs == 0) given.expected("at least one VC, or all");
  return vcs;
}

KeyTable class_table(TrafficClass& each) {
  return {{"name"},
          {"priority", each.priority, 0, 1'000'000},
          {"weight", each.weight, kLeastWeight, 1 / kLeastWeight},
          if_given({"vcs", each.vcs, read_vc_list}),
          if_given({"reply_vcs", each.reply_vcs, read_vc_list})};
}

}  // namespace

Keys class_keys() { return names_of(class_table); }

std::string read_name(Section& section, std::string_view what, std::span<const std::string> taken) {
  const std::optional<Value> given = section.take("name");
  std::string name = given ? given->text() : fmt::format("{}{}", what, taken.size());
  const auto unfit = [](unsigned char letter) { return letter == '.' || std::iscntrl(letter) != 0; };
  if (name.size() > 64 || std::ranges::any_of(name, unfit))
    given->expected("up to 64 characters, with no '.' or control character");
  if (std::ranges::count(taken, canonical_name(name), canonical_name) > 0)
    section.fail("name", fmt::format("another {} is called {}", what, excerpt(name)));
  return section.record("name", name);
}

std::vector<TrafficClass> read_classes(Section& router, std::string_view key) {
  constexpr std::string_view kExpected =
      "a list such as [{name: control, priority: 1}, {name: bulk}], or none";
  const std::optional<Value> list = router.take_unless(key, "none");
  const std::vector<Value> items = list ? list->list(kExpected) : std::vector<Value>();
  if (items.size() > kMaxVcs) list->fail(fmt::format("the limit is {} classes, as each needs a VC", kMaxVcs));
  std::vector<TrafficClass> classes;
  std::vector<std::string> names;
  Json resolved = Json::array();
  for (const Value& item : items) {
    Section section = router.nested(item, class_keys());
    section.require("name", "bulk");
    names.push_back(read_name(section, "class", names));
    read_keys(section, class_table(classes.emplace_back(TrafficClass{names.back()})));
    resolved.push_back(section.resolved());
  }
  router.record(key, resolved);
  return classes;
}

void peek_classes(Section& root, Scenario& scenario) {
  if (scenario.model == Model::hardware && peek_router(root, "switching").traits().uses_credits)
    scenario.fabric.router.classes = peek_router(root, "classes").classes;
}

ClassReader::ClassReader(Section& root, const RouterParams& params)
    : router(params), turned_off_in(std::numeric_limits<int>::min()) {
  const Section section = root.section("router");
  for (const char* key : {"classes", "switching"}) {
    if (const std::optional<Value> given = section.peek(key))
      turned_off_in = std::max(turned_off_in, given->layer());
  }
}

TrafficClassId ClassReader::operator()(Section& section, std::optional<TrafficClassId> usual) const {
  const std::optional<Value> given = section.take(kKey);
  if (router.classes.empty()) {
    if (!given || given->layer() < turned_off_in) return 0;
    given->fail(
        fmt::format("there is no traffic class {}; list it under router.classes, which only the hardware's "
                    "buffered switches have",
                    excerpt(given->node().text)));
  }
  TrafficClassId id = usual.value_or(router.default_class());
  if (given) {
    std::vector<TrafficClass> spelt = router.classes;
    for (TrafficClass& each : spelt) each.name = canonical_name(each.name);
    id = static_cast<TrafficClassId>(&given->choice(spelt) - spelt.data());
  }
  section.record(kKey, router.classes[id].name);
  return id;
}

}  // namespace flitwave
