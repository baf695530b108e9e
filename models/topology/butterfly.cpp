#include "flitwave/models/topology/butterfly.hpp"

#include <fmt/format.h>

#include "flitwave/models/core/random.hpp"
#include "flitwave/models/topology/requirements.hpp"

namespace flitwave {
namespace {

/// Swaps the ends of random pairs of links, unless that would give an input two links to one output.
void scramble(std::vector<RouterId>& ends, unsigned each, Random& random) {
  constexpr std::size_t kSwapsPerLink = 8;
  const auto input_has = [&](std::size_t link, RouterId output) {
    const std::span<const RouterId> siblings = std::span(ends).subspan(link - link % each, each);
    return std::ranges::find(siblings, output) != siblings.end();
  };
  for (std::size_t swap = 0; swap < kSwapsPerLink * ends.size(); ++swap) {
    const std::size_t one = swap % ends.size();
    const std::size_t other = random.below(ends.size());
    if (!input_has(one, ends[other]) && !input_has(other, ends[one])) std::swap(ends[one], ends[other]);
  }
}

/// Links a block of rows to the parts, one for each value of the next digit, that it splits into.
void split_block(const ButterflyParams& params, Network& network, RouterId first, RouterId rows,
                 RouterId block, Tier stage) {
  const RouterId part = block / params.degree;
  const unsigned each = params.multiplicity();
  for (unsigned digit = 0; digit < params.degree; ++digit) {
    const RouterId first_output = first + rows + digit * part;
    // Each input's links are dealt out to the part's rows in turn. With one link each, that is the butterfly.
    std::vector<RouterId> ends = id_range(0, std::size_t{block} * each);
    for (RouterId& end : ends) end %= part;
    if (params.splitters && part > each) {
      Random random(params.splitters->seed, Purpose::wiring, first_output);
      scramble(ends, each, random);
    }
    for (RouterId link = 0; link < ends.size(); ++link)
      network.link(first + link / each, first_output + ends[link], params.stage_delays[stage], stage);
  }
}

void add_second_pass(Network& network, RouterId rows, unsigned links, unsigned terminals) {
  for (RouterId row = 0; row < rows; ++row) {
    const RouterId last = network.routers() - rows + row;
    for (Port port = 0; port < static_cast<Port>(links); ++port) {
      const Wire wire = network.output({row, port});
      network.link(last, wire.to.router, wire.delay, wire.tier);
      if (wire.to.router == last)
        network.cut({last, static_cast<Port>(terminals + port)});  // with one dimension, it loops
    }
  }
}

Network butterfly_network(const ButterflyParams& params) {
  const auto dimensions = static_cast<unsigned>(params.stage_delays.size());
  const RouterId rows = routers_to_the_power("dimensions", params.degree, dimensions);
  require_routers("dimensions", std::uint64_t{rows} * (dimensions + 1));
  const unsigned links = params.degree * params.multiplicity();
  const unsigned terminals = params.terminals.per_router;
  require_ports("degree", params.second_pass ? links + std::max(links, terminals) : links, 0);

  Network network(rows * (dimensions + 1));
  for (RouterId row = 0; row < rows; ++row) network.attach(row, dimensions * rows + row, params.terminals);
  RouterId block = rows;
  for (unsigned stage = 0; stage < dimensions; ++stage, block /= params.degree) {
    for (RouterId first = 0; first < rows; first += block)
      split_block(params, network, stage * rows + first, rows, block, static_cast<Tier>(stage));
  }
  if (params.second_pass) add_second_pass(network, rows, links, terminals);
  return network;
}

}  // namespace

Butterfly::Butterfly(const ButterflyParams& params)
    : WiredTopology(butterfly_network(params)),
      params_(params),
      dimensions_(static_cast<unsigned>(params.stage_delays.size())),
      block_rows_{routers() / (dimensions_ + 1)},
      last_stage_(id_range(routers() - block_rows_.front(), routers())) {
  while (block_rows_.back() > 1) block_rows_.push_back(block_rows_.back() / params_.degree);
}

std::string Butterfly::description() const {
  return fmt::format("{}-dimensional {}butterfly of degree {}", dimensions_, params_.splitters ? "multi" : "",
                     params_.degree);
}

bool Butterfly::reaches(RouterId from, RouterId to) const {
  const RouterId rows = block_rows_.front();
  const RouterId block = block_rows_[from / rows];
  return params_.second_pass || from % rows / block == to % rows / block;
}

void Butterfly::list_exits(const HopQuery& query, Exits& exits) const {
  const RouterId rows = block_rows_.front();
  const unsigned stage = query.here / rows;
  const unsigned digit = query.target % rows / block_rows_[stage % dimensions_ + 1] % params_.degree;
  const unsigned links = params_.multiplicity();
  const unsigned first = (stage == dimensions_ ? params_.terminals.per_router : 0) + digit * links;
  for (unsigned link = 0; link < links; ++link) exits.add(first + link);
}

}  // namespace flitwave
