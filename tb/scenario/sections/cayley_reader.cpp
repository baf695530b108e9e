// A Cayley digraph, from permutations given as lists of images or in cycle notation.
#include <fmt/format.h>

#include "flitwave/models/topology/cayley.hpp"
#include "flitwave/tb/io/text.hpp"
#include "flitwave/tb/scenario/sections/topology_section.hpp"

namespace flitwave {
namespace {

constexpr std::string_view kPermutationForms =
    "a permutation, as images such as [1, 0, 2] or as cycles such as \"(0 1)(2 3)\"";

/// Adds points that stay where they are.
void extend(Permutation& permutation, std::size_t points) {
  while (permutation.size() < points) permutation.push_back(static_cast<std::uint16_t>(permutation.size()));
}

Permutation read_images(const Value& value) {
  const std::size_t points = value.node().items.size();
  if (points > kMaxPoints) value.fail(fmt::format("the limit is {} points", kMaxPoints));
  Permutation images;
  std::vector<bool> taken(points);
  for (const Value& item : value.list(kPermutationForms)) {
    images.push_back(static_cast<std::uint16_t>(item.integer(0, static_cast<std::int64_t>(points) - 1)));
    if (taken[images.back()])
      item.fail(fmt::format("{} is the image of two points, so this is no permutation", images.back()));
    taken[images.back()] = true;
  }
  return images;
}

Permutation read_cycles(const Value& value) {
  std::string text(trim(value.node().text));
  if (!text.starts_with('(') || !text.ends_with(')')) value.expected(kPermutationForms);
  std::ranges::replace(text, ',', ' ');
  text.pop_back();
  Permutation images;
  std::vector<bool> taken(kMaxPoints);
  for (const std::string& part : split(text, ')')) {
    if (!trim(part).starts_with('(')) value.expected(kPermutationForms);
    std::optional<std::size_t> previous;
    for (const std::string& word : split(trim(part).substr(1), ' ')) {
      if (word.empty()) continue;
      const auto point = static_cast<std::size_t>(parse_integer(word).value_or(-1));
      if (point >= kMaxPoints)
        value.fail(fmt::format("expected a point from 0 to {}, found {}", kMaxPoints - 1, excerpt(word)));
      if (taken[point]) value.fail(fmt::format("point {} appears twice; cycles must be disjoint", point));
      taken[point] = true;
      extend(images, point + 1);
      if (previous) std::swap(images[*previous], images[point]);
      previous = point;
    }
  }
  return images;
}

std::vector<Permutation> read_permutations(const Value& list) {
  if (list.node().items.size() > kMaxPorts) list.fail(fmt::format("the limit is {} permutations", kMaxPorts));
  std::vector<Permutation> permutations;
  for (const Value& item : list.list("a list of permutations, such as [[1, 0, 2], [1, 2, 0]]"))
    permutations.push_back(item.is_list() ? read_images(item) : read_cycles(item));
  return permutations;
}

KeyTable cayley_table(CayleyParams& params, const SharedKeys& shared) {
  const auto read_generators = [&params](Section& section, std::string_view key) {
    params.generators = read_permutations(section.require(key, "[[1, 0, 2], [1, 2, 0]]"));
    if (params.generators.empty()) section.fail(key, "expected at least one permutation");
  };
  const auto read_subgroup = [&params](Section& section, std::string_view key) {
    if (const std::optional<Value> given = section.take(key)) params.subgroup = read_permutations(*given);
  };
  return KeyTable{{"generators", read_generators},
                  {"subgroup", read_subgroup},
                  SharedKeys::link_delay(params.link_delay)} +
         shared.terminals(params.terminals);
}

std::shared_ptr<const Topology> build_cayley(CayleyParams params, const TopologySection& section) {
  Section& keys = section.keys;
  std::size_t points = std::ranges::max(params.generators, {}, std::ranges::size).size();
  for (const Permutation& each : params.subgroup) points = std::max(points, each.size());
  for (Permutation& each : params.generators) extend(each, points);
  for (Permutation& each : params.subgroup) extend(each, points);
  keys.record("generators", params.generators);
  keys.record("subgroup", params.subgroup);
  Network network = keys.blaming_keys([&] { return cayley_digraph(params); });
  const std::string name = fmt::format("Cayley {}digraph of {}", params.subgroup.empty() ? "" : "coset ",
                                       counted(network.routers(), "router"));
  return section.tabulate(std::move(network), name, "generators");
}

}  // namespace

TopologyKind cayley_kind() { return {cayley_table, build_cayley}; }

}  // namespace flitwave
