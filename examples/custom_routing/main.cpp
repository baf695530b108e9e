// A routing algorithm of our own: proved free of deadlock, then run with a packet between every two
// terminals.
#include <cstdlib>
#include <iostream>
#include <memory>
#include <optional>
#include <vector>

#include <systemc>

#include "flitwave/hw/terminal/terminals.hpp"
#include "flitwave/models/analysis/deadlock_proof.hpp"
#include "flitwave/models/routing/routing.hpp"
#include "flitwave/models/topology/mesh.hpp"

using namespace flitwave;

constexpr unsigned kSide = 4;  // of the mesh; router = x + kSide * y
constexpr unsigned kTerminals = kSide * kSide;

/// Goes along x or y, whichever is less congested. With `west_first`, it never turns to the west.
class AdaptiveMesh : public Routing {
 public:
  AdaptiveMesh(const std::shared_ptr<const Topology>& mesh, bool west_first)
      : Routing(mesh, {}, {.vc_classes = 1, .adaptive_hops = true}), west_first_(west_first) {}

  void list_routes(const RouteQuery& query, std::vector<Route>& routes) const override {
    const Hop x_first = topology().minimal_hop({query.here, query.target, DimensionOrder::low_first}, 0);
    const Hop y_first = topology().minimal_hop({query.here, query.target, DimensionOrder::high_first}, 0);
    const bool must_go_west = west_first_ && query.target % kSide < query.here % kSide;
    routes.push_back({.hop = x_first, .classes = 0b1});
    if (y_first.port != x_first.port && !must_go_west) routes.push_back({.hop = y_first, .classes = 0b1});
  }

 private:
  bool west_first_;
};

/// Has each terminal send a packet to every terminal, and counts those that arrive by a shortest path.
class AllToAll : public TerminalClient {
 public:
  std::optional<Message> next_message(TerminalId terminal, VcSet /*set*/, Cycle now) override {
    if (sent_[terminal] == kTerminals) return std::nullopt;
    const TerminalId to = (terminal + sent_[terminal]++) % kTerminals;
    return Message{
        .id = terminal * kTerminals + to, .created = now, .source = terminal, .destination = to, .flits = 4};
  }

  void flit_delivered(const Packet& packet, bool tail, Cycle /*now*/) override {
    const auto from = std::div(static_cast<int>(packet.message.source), int{kSide});
    const auto to = std::div(static_cast<int>(packet.message.destination), int{kSide});
    const unsigned distance = std::abs(from.rem - to.rem) + std::abs(from.quot - to.quot);
    if (tail && packet.travelled.hops == distance) ++arrived;
  }

  void begin_sending(Cycle /*now*/) override {}

  unsigned arrived = 0;

 private:
  std::vector<unsigned> sent_ = std::vector<unsigned>(kTerminals);
};

int sc_main(int /*argc*/, char** /*argv*/) {
  const auto mesh = std::make_shared<Mesh>(GridParams{.dimensions = {{.size = kSide}, {.size = kSide}}});
  const auto routing = std::make_shared<AdaptiveMesh>(mesh, /*west_first=*/true);
  const bool safe = dependency_cycle(*routing).empty();
  const bool safe_with_any_turn = dependency_cycle(AdaptiveMesh(mesh, /*west_first=*/false)).empty();

  sc_core::sc_clock clock("clock", 1, sc_core::SC_NS);
  sc_core::sc_signal<bool> reset("reset", true);
  Fabric fabric("fabric", {.routing = routing, .router = {.vcs = 1}});
  Terminals terminals("terminals", fabric);
  AllToAll traffic;
  fabric.clk_i(clock);
  fabric.rst_i(reset);
  terminals.clk_i(clock);
  terminals.rst_i(reset);
  terminals.set_client(traffic);

  sc_core::sc_start(clock.period());
  reset.write(false);
  for (TerminalId terminal = 0; terminal < kTerminals; ++terminal) terminals.wake(terminal);
  sc_core::sc_start(1000 * clock.period());

  std::cout << std::boolalpha << "Free of deadlock: " << safe << "; with any turn: " << safe_with_any_turn
            << '\n'
            << traffic.arrived << " of " << kTerminals * kTerminals << " packets came by a shortest path\n";
  return safe && !safe_with_any_turn && traffic.arrived == kTerminals * kTerminals ? EXIT_SUCCESS
                                                                                   : EXIT_FAILURE;
}
