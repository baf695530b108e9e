#include "flitwave/models/topology/fat_tree.hpp"

#include <fmt/format.h>

#include "flitwave/models/topology/requirements.hpp"

namespace flitwave {
namespace {

Network fat_tree_network(const FatTreeParams& params) {
  const unsigned degree = params.degree;
  const auto top = static_cast<unsigned>(params.level_delays.size());
  const RouterId width = routers_to_the_power("levels", degree, top);
  require_routers("levels", std::uint64_t{width} * (top + 1));
  require_ports("degree", std::uint64_t{degree} * (top == 0 ? 1 : 2), degree);

  Network network(width * (top + 1));
  for (RouterId leaf = 0; leaf < width; ++leaf) network.attach(leaf, leaf, {degree, params.terminal_delay});
  RouterId stride = 1;
  for (unsigned level = 0; level < top; ++level, stride *= degree) {
    for (RouterId position = 0; position < width; ++position) {
      const RouterId first_parent = (level + 1) * width + position - position / stride % degree * stride;
      for (unsigned digit = 0; digit < degree; ++digit)
        network.join(level * width + position, first_parent + digit * stride, params.level_delays[level],
                     static_cast<Tier>(level));
    }
  }
  return network;
}

}  // namespace

FatTree::FatTree(const FatTreeParams& params)
    : WiredTopology(fat_tree_network(params)),
      degree_(params.degree),
      top_(static_cast<unsigned>(params.level_delays.size())),
      roots_(id_range(routers() / (top_ + 1) * top_, routers())) {
  for (unsigned level = 0; level < top_; ++level) leaves_under_.push_back(leaves_under_.back() * degree_);
}

std::string FatTree::description() const {
  return fmt::format("{}-level fat tree of degree {}", top_ + 1, degree_);
}

void FatTree::list_exits(const HopQuery& query, Exits& exits) const {
  const RouterId width = leaves_under_.back();
  const unsigned level = query.here / width;
  const RouterId here = query.here % width;
  const RouterId target = query.target % width;
  const RouterId leaves = leaves_under_[level];
  const bool to_root = query.target >= width;
  if (to_root ? here % leaves != target % leaves : here / leaves == target / leaves) {
    exits.add(target / leaves_under_[level - 1] % degree_);
  } else if (to_root) {
    exits.add(degree_ + target / leaves % degree_);
  } else {
    for (unsigned up = 0; up < degree_; ++up) exits.add(degree_ + up);
  }
}

}  // namespace flitwave
