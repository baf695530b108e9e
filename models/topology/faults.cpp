#include "flitwave/models/topology/faults.hpp"

#include <fmt/format.h>

#include "flitwave/models/core/random.hpp"
#include "flitwave/models/topology/requirements.hpp"

namespace flitwave {
namespace {

/// Kills the `count` living things with the lowest lots. Each draws its own lot, whatever the count.
template <class Thing, class LotOf>
void kill_by_lot(const char* parameter, std::vector<Thing> all, std::size_t count, std::set<Thing>& dead,
                 LotOf lot_of) {
  std::erase_if(all, [&](const Thing& each) { return dead.contains(each); });
  if (count > all.size())
    throw ParameterError(parameter, fmt::format("only {} are left to fail, not {}", all.size(), count));
  const auto end = all.begin() + static_cast<std::ptrdiff_t>(count);
  std::ranges::nth_element(all, end, {}, lot_of);
  dead.insert(all.begin(), end);
}

}  // namespace

Faults::Faults(std::shared_ptr<const Topology> healthy)
    : healthy_(std::move(healthy)), arcs_(*healthy_), two_way_(arcs_.two_way()) {}

void Faults::kill_link(RouterId a, RouterId b) {
  if (!arcs_.leads(a, b) && !arcs_.leads(b, a)) refuse_unlinked("links", a, b);
  if (links_.insert(arcs_.leads(a, b) ? canonical(a, b) : Link{b, a}).second) return;
  throw ParameterError("links", fmt::format("the link between routers {} and {} is given twice", a, b));
}

void Faults::kill_router(RouterId router) {
  if (!routers_.insert(router).second)
    throw ParameterError("routers", fmt::format("router {} is given twice", router));
}

void Faults::kill_random_links(std::size_t count, std::uint64_t seed) {
  kill_by_lot("random_links", all_links(), count, links_, [&](const Link& link) {
    return Random(seed, Purpose::link_faults, std::uint64_t{link.first} << 32U | link.second).next();
  });
}

void Faults::kill_random_routers(std::size_t count, std::uint64_t seed) {
  kill_by_lot("random_routers", id_range(0, arcs_.routers()), count, routers_,
              [&](RouterId router) { return Random(seed, Purpose::router_faults, router).next(); });
}

bool Faults::blocks(RouterId from, RouterId to) const {
  return links_.contains(canonical(from, to)) || routers_.contains(from) || routers_.contains(to);
}

std::vector<Address> Faults::dead_outputs() const {
  std::vector<Address> outputs;
  healthy_->for_each_link([&](Address from, const Wire& wire) {
    if (blocks(from.router, wire.to.router)) outputs.push_back(from);
  });
  for (TerminalId id = 0; id < healthy_->terminals(); ++id) {
    if (routers_.contains(healthy_->ejection(id).router)) outputs.push_back(healthy_->ejection(id));
  }
  return outputs;
}

std::shared_ptr<const Graph> Faults::survivor(DimensionOrder order, double spare_bytes) const {
  Network network(*healthy_);
  healthy_->for_each_link([&](Address from, const Wire& wire) {
    if (blocks(from.router, wire.to.router)) network.cut(from);
  });
  const std::size_t count = links_.size() + routers_.size();
  return std::make_shared<Graph>(
      std::move(network),
      fmt::format("{} with {} fault{}", healthy_->description(), count, count == 1 ? "" : "s"),
      Damage{healthy_, order, {routers_.begin(), routers_.end()}}, spare_bytes);
}

std::vector<Faults::Link> Faults::all_links() const {
  std::vector<Link> links;
  for (const Arc& arc : arcs_.all()) links.push_back(canonical(arc.from, arc.to));
  std::ranges::sort(links);
  links.erase(std::unique(links.begin(), links.end()), links.end());
  return links;
}

}  // namespace flitwave
