#include "flitwave/models/topology/cayley.hpp"

#include <map>
#include <numeric>

#include <fmt/format.h>

#include "flitwave/models/topology/graph.hpp"
#include "flitwave/models/topology/requirements.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kMaxSubgroup = 40'320;       // 8!
constexpr std::size_t kMaxGroupOrder = 3'628'800;  // 10!

Permutation product(const Permutation& left, const Permutation& right) {
  Permutation both(right.size());
  for (std::size_t point = 0; point < both.size(); ++point) both[point] = left[right[point]];
  return both;
}

/// Numbers permutations in the order in which they are met.
class Numbering {
 public:
  std::size_t size() const { return in_order_.size(); }
  const Permutation& operator[](std::size_t number) const { return *in_order_[number]; }

  RouterId number(Permutation permutation) {
    const auto [entry, is_new] = numbers_.try_emplace(std::move(permutation), static_cast<RouterId>(size()));
    if (is_new) in_order_.push_back(&entry->first);
    return entry->second;
  }

 private:
  std::map<Permutation, RouterId> numbers_;
  std::vector<const Permutation*> in_order_;
};

class Cosets {
 public:
  explicit Cosets(const CayleyParams& params) {
    Permutation identity(params.generators.front().size());
    std::iota(identity.begin(), identity.end(), 0);
    subgroup_.number(identity);
    for (std::size_t done = 0; done < subgroup_.size(); ++done) {
      for (const Permutation& generator : params.subgroup)
        subgroup_.number(product(subgroup_[done], generator));
      if (subgroup_.size() > kMaxSubgroup)
        throw ParameterError("subgroup",
                             fmt::format("it has more than the limit of {} elements", kMaxSubgroup));
    }
    number(identity);
  }

  std::size_t size() const { return cosets_.size(); }
  const Permutation& representative(RouterId coset) const { return cosets_[coset]; }

  /// The number of a member's coset, which is identified by its least member.
  RouterId number(const Permutation& member) {
    const auto image = [&](std::uint16_t point) { return member[point]; };
    std::size_t least = 0;
    for (std::size_t other = 1; other < subgroup_.size(); ++other) {
      if (std::ranges::lexicographical_compare(subgroup_[other], subgroup_[least], {}, image, image))
        least = other;
    }
    const RouterId coset = cosets_.number(product(member, subgroup_[least]));
    if (size() > kMaxTabulatedRouters || size() * subgroup_.size() > kMaxGroupOrder) {
      throw ParameterError("generators",
                           fmt::format("this group is too large: the limits are {} routers and {} elements",
                                       kMaxTabulatedRouters, kMaxGroupOrder));
    }
    return coset;
  }

 private:
  Numbering subgroup_;
  Numbering cosets_;
};

/// Numbers the generators' cosets from 1, and throws unless they make a well-defined digraph.
void check_coset_conditions(const CayleyParams& params, Cosets& cosets) {
  const bool plain = params.subgroup.empty();
  for (std::size_t at = 0; at < params.generators.size(); ++at) {
    const RouterId coset = cosets.number(params.generators[at]);
    if (coset == at + 1) continue;
    throw ParameterError("generators",
                         coset == 0 ? fmt::format("generator {} is {}, so its links would loop", at,
                                                  plain ? "the identity" : "in the subgroup")
                                    : fmt::format("generators {} and {} are {}, so their links would repeat",
                                                  coset - 1, at, plain ? "the same" : "in the same coset"));
  }
  for (std::size_t h = 0; h < params.subgroup.size(); ++h) {
    for (std::size_t s = 0; s < params.generators.size(); ++s) {
      if (cosets.number(product(params.subgroup[h], params.generators[s])) <= params.generators.size())
        continue;
      throw ParameterError(
          "subgroup",
          fmt::format("the coset condition HSH ⊆ SH fails: subgroup element {} times generator {} is in no "
                      "generator's coset, so the links would depend on the choice of representatives",
                      h, s));
    }
  }
}

}  // namespace

Network cayley_digraph(const CayleyParams& params) {
  const std::size_t degree = params.generators.size();
  require_ports("generators", params.terminals.per_router + degree, params.terminals.per_router);
  Cosets cosets(params);
  check_coset_conditions(params, cosets);
  std::vector<RouterId> ends;
  for (RouterId coset = 0; coset < cosets.size(); ++coset) {
    for (const Permutation& generator : params.generators)
      ends.push_back(cosets.number(product(cosets.representative(coset), generator)));
  }
  Network network(static_cast<RouterId>(cosets.size()));
  network.attach_to_all(params.terminals);
  for (std::size_t link = 0; link < ends.size(); ++link)
    network.link(static_cast<RouterId>(link / degree), ends[link], params.link_delay);
  return network;
}

}  // namespace flitwave
