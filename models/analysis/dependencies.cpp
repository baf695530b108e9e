#include "flitwave/models/analysis/dependencies.hpp"

#include <algorithm>

#include "flitwave/models/analysis/deadlock_proof.hpp"
#include "flitwave/models/topology/graph_search.hpp"

namespace flitwave {
namespace {

constexpr unsigned kWordBits = 64;

unsigned words_per_row(const Routing& routing) {
  return (routing.topology().radix() * routing.traits().vc_classes + kWordBits - 1) / kWordBits;
}

}  // namespace

double ChannelDependencies::bytes(const Routing& routing) {
  const auto rows = static_cast<double>(routing.topology().total_ports() + routing.topology().routers());
  return rows * routing.traits().vc_classes * words_per_row(routing) * sizeof(std::uint64_t);
}

ChannelDependencies::ChannelDependencies(const Routing& routing, const Wiring& wiring)
    : wiring_(wiring),
      classes_(routing.traits().vc_classes),
      words_(words_per_row(routing)),
      rows_(row(wiring.channels() + routing.topology().routers(), 0)) {
  // A packet outside the escape VCs, if there are any, never has to wait for one particular VC.
  const VcClass escapes = routing.traits().escape_classes;
  const auto record_route = [&](const State& state, const Route& route) {
    if (escapes == 0 || state.vc_class < escapes) record(state, route);
  };
  // A packet that arrives at its intermediate waits for whatever a packet that turns there may take.
  for (const State& arrival : trace_every_route(routing, wiring, record_route)) {
    for (unsigned word = 0; word < words_; ++word)
      rows_[row(arrival.channel, arrival.vc_class) + word] |= rows_[turning_row(arrival) + word];
  }
}

inline void ChannelDependencies::record(const State& state, const Route& route) {
  if (state.vc_class == kNoClass) return;  // nothing in the fabric waits for a terminal's link
  const unsigned column = route.hop.port * classes_;
  const unsigned shift = column % kWordBits;
  const std::size_t word =
      column / kWordBits +
      (state.leg == Leg::turning ? turning_row(state) : row(state.channel, state.vc_class));
  rows_[word] |= route.classes << shift;
  if (shift + classes_ > kWordBits) rows_[word + 1] |= route.classes >> (kWordBits - shift);
}

std::vector<HeldVcs> ChannelDependencies::find_cycle(const VcMap& vc_map, VcSet set) const {
  // Classes that share VCs are one vertex, which is numbered after the lowest of them.
  std::vector<ClassMask> sharers(classes_);
  for (unsigned vc_class = 0; vc_class < classes_; ++vc_class)
    sharers[vc_class] = vc_map.classes_of(static_cast<Vc>(lowest_bit(vc_map.vcs_of(set, bit(vc_class)))));
  std::vector<Vertex> vertex_of_column(words_ * kWordBits);
  for (unsigned column = 0; column < vertex_of_column.size(); ++column)
    vertex_of_column[column] = column - column % classes_ + lowest_bit(sharers[column % classes_]);

  const auto for_each_wanted = [&](Vertex vertex, auto visit) {
    const Channel channel = vertex / classes_;
    const RouterId next = wiring_.far_end[channel].router;
    if (next == kNoRouter || lowest_bit(sharers[vertex % classes_]) != vertex % classes_) return;
    const Vertex first = wiring_.first_channel[next] * classes_;
    for (unsigned word = 0; word < words_; ++word) {
      std::uint64_t wanted = 0;
      for_each_bit(sharers[vertex % classes_],
                   [&](unsigned held) { wanted |= rows_[row(channel, static_cast<VcClass>(held)) + word]; });
      for_each_bit(wanted, [&](unsigned at) { visit(first + vertex_of_column[word * kWordBits + at]); });
    }
  };

  std::vector<HeldVcs> cycle;
  for (const Vertex vertex : find_short_cycle(wiring_.channels() * classes_, for_each_wanted)) {
    const Channel channel = vertex / classes_;
    const ClassMask classes = sharers[vertex % classes_];
    cycle.push_back(
        {wiring_.address(channel), wiring_.far_end[channel].router, classes, vc_map.vcs_of(set, classes)});
  }
  return cycle;
}

std::vector<Address> dependency_cycle(const Routing& routing) {
  const Wiring wiring(routing.topology());
  const unsigned classes = routing.traits().vc_classes;
  std::vector<Address> ports;
  for (const HeldVcs& held : ChannelDependencies(routing, wiring).find_cycle(VcMap(classes, 1, classes), 0))
    ports.push_back(held.from);
  return ports;
}

}  // namespace flitwave
