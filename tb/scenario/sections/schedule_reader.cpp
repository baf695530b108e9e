// The optional `schedule` section.
#include "flitwave/models/schedule/all_to_all.hpp"
#include "flitwave/tb/scenario/sections/readers.hpp"

namespace flitwave {
namespace {

constexpr unsigned kLatestWordTime = 1'000'000'000;

std::vector<unsigned> read_number_list(const Value& value, std::string_view what, unsigned least,
                                       unsigned most) {
  std::vector<unsigned> numbers = value.integers(what, least, most);
  if (numbers.empty()) value.expected(what);
  return numbers;
}

Word read_word(const Value& value) {
  const auto read_letters = [](const Value& letters) {
    return read_number_list(letters, "one or more factors, such as [0, 1] (the empty word is not listed)", 0,
                            kMaxPorts - 1);
  };
  if (!value.node().is_map()) return {read_letters(value)};
  Section section(value, {"factors", "times"});
  Word word{read_letters(section.require("factors", "[0, 1]"))};
  if (const std::optional<Value> times = section.take("times")) {
    word.times = read_number_list(*times, "a list of times, such as [1, 3]", 1, kLatestWordTime);
    if (word.times.size() != word.letters.size()) times->expected("one time for each of the word's factors");
  }
  return word;
}

Words read_words(const Value& value, Section& section) {
  constexpr std::string_view kForm = "a list of words, such as [[0], [0, 1]] or [{factors: [0], times: [1]}]";
  Words words;
  Json resolved = Json::array();
  for (const Value& item : value.list(kForm)) {
    const Word& word = words.emplace_back(read_word(item));
    if (word.times.empty() != words[0].times.empty()) item.fail("give times for every word, or for none");
    resolved.push_back({{"factors", word.letters}});
    if (!word.times.empty()) resolved.back()["times"] = word.times;
  }
  if (words.empty()) value.expected(kForm);
  section.record("words", resolved);
  return words;
}

ScheduleParams read_schedule_params(Section& section) {
  constexpr std::string_view kForm = "a list of successors for each factor, such as [[1, 2, 0], [2, 0, 1]]";
  ScheduleParams params;
  params.search_steps = section.integer("search_steps", params.search_steps, 0, kMaxCount);
  params.factorize = section.flag("factorize", params.factorize);
  if (!params.factorize) {
    section.refuse_unread({"factors", "words"}, "factorize", "factorize: false");
    return params;
  }
  if (const std::optional<Value> factors = section.take("factors")) {
    for (const Value& factor : factors->list(kForm))
      params.factors.push_back(
          read_number_list(factor, "each router's successor, such as [1, 2, 0]", 0, kMaxRouters - 1));
    if (params.factors.empty()) factors->expected(kForm);
    section.record("factors", params.factors);
  }
  if (const std::optional<Value> words = section.take("words")) {
    if (params.factors.empty()) words->fail("words need schedule.factors, to say what their letters mean");
    params.words = read_words(*words, section);
  }
  return params;
}

}  // namespace

Keys schedule_keys() { return {"factors", "words", "factorize", "search_steps"}; }

void read_schedule(Section& root) {
  if (!root.peek("schedule")) return;
  Section section = root.section("schedule");
  read_schedule_params(section);
  root.record("schedule", section.resolved());
}

std::shared_ptr<const AllToAll> plan_all_to_all(Section& root, const Topology& topology) {
  Section section = root.section("schedule");
  const ScheduleParams params = read_schedule_params(section);
  try {
    return std::make_shared<AllToAll>(topology, params);
  } catch (const ParameterError& error) {
    (error.parameter() == "topology" ? root : section).fail(error.parameter(), error.what());
  }
}

}  // namespace flitwave
