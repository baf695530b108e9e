// The routing unit, and the meter of congestion that it reads.
#include "flitwave/hw/blocks/routing_unit.hpp"

#include <gmock/gmock.h>

#include "flitwave/models/routing/algorithms.hpp"
#include "hw/block_rig.hpp"
#include "models/helpers.hpp"

namespace flitwave::routing_unit_test {
namespace {

using block_rig::Buffers;
using block_rig::Depths;
using testing::ElementsAre;

TEST(RoutingUnit, KeepsAPacketInItsVcSetAndInTheClassOfPathsThatCrossTheDateline) {
  // Requests have VCs 0 and 1, one for each class, and replies 2 and 3.
  const FabricConfig config(make_minimal_routing(grid_of<Torus>({{8, 1, 3}}), {}), {.vcs = 4, .vc_sets = 2},
                            1);
  RouteSelector selector(*config.routing);
  const CreditCounters credits(Depths{8, 8, 8}, config.router);
  Packet packet{.header = {.destination = {1, 0}}, .set = 1};
  Address at{6, 0};
  Vc vc = 3;
  std::vector<VcMask> allowed;
  for (int router = 0; router < 4; ++router) {
    const RouteResult route =
        RoutingUnit(at.router, config, selector, nullptr).route(packet, at.port, vc, credits, 0);
    allowed.push_back(route.allowed_vcs);
    vc = static_cast<Vc>(lowest_bit(route.allowed_vcs));
    if (const Wire wire = config.topology().output({at.router, route.output}); wire.to_router()) at = wire.to;
  }
  EXPECT_EQ(at.router, 1);
  EXPECT_THAT(allowed, ElementsAre(0b1000, 0b1000, 0b1000, 0b1100));
  EXPECT_THAT(packet.travelled, testing::FieldsAre(3, 3 * 3));
}

/// Routes VC `index`, which then holds so many flits.
const InputVc& routed_vc(Buffers<>& buffers, VcIndex index, Port output, FlitCount flits) {
  for (FlitCount flit = 0; flit < flits; ++flit) EXPECT_TRUE(buffers.push(index, {}, 0));
  buffers.set_route(buffers[index], output, 1, 0, 0);
  return buffers[index];
}

TEST(CongestionMeter, CountsTheFlitsOfARoutedPacketThatAreHere) {
  const CreditCounters credits(Depths{8, 8}, {});
  const RouterParams params{.vcs = 2};
  CongestionMeter meter(credits, std::vector<Delay>{5, 5}, {}, params, CongestionSignal::queued);
  Buffers buffers(Depths{8}, 2, 0);
  const InputVc& growing = routed_vc(buffers, 0, 1, 2);
  meter.packet_routed(growing, 7, 3);
  EXPECT_EQ(meter.flits(1, 0, 0), 2);
  meter.flit_arrived(growing, {.packet = 7, .kind = FlitKind::tail});
  meter.flit_arrived(growing, {.packet = 8, .kind = FlitKind::head});
  meter.flit_arrived(growing, {.packet = 8, .kind = FlitKind::tail});
  EXPECT_EQ(meter.flits(1, 0, 0), 3);
  meter.packet_routed(routed_vc(buffers, 1, 0, 6), 9, 4);  // two flits of the next packet are behind it
  EXPECT_EQ(meter.flits(0, 0, 0), 4);
  meter.reset();
  EXPECT_EQ(meter.flits(0, 0, 0), 0);
}

/// Two flits leave in cycles 0 and 1 over a loop of 4. The first's credit is on time, the second's 2 late.
std::vector<FlitCount> readings(CongestionSignal signal) {
  CreditCounters credits(Depths{8}, {});
  const RouterParams params{.vcs = 1};
  CongestionMeter meter(credits, std::vector<Delay>{4}, {}, params, signal);
  Buffers buffers(Depths{8}, 1, 0);
  meter.packet_routed(routed_vc(buffers, 0, 0, 2), 0, 2);
  std::vector<FlitCount> read;
  for (Cycle now = 0; now < 8; ++now) {
    if (now == 0 + 4 || now == 1 + 4 + 2) {
      EXPECT_TRUE(credits.receive(0, 0));
    }
    read.push_back(meter.flits(0, 0, now));
    if (now >= 2) continue;
    credits.spend(0, 0, false);
    meter.flit_sent(0, 0, now);
  }
  return read;
}

TEST(CongestionMeter, QueuedCountsOnlyLateCreditsAndCreditsCountsThemAll) {
  EXPECT_THAT(readings(CongestionSignal::queued), ElementsAre(2, 1, 0, 0, 0, 1, 1, 0));
  EXPECT_THAT(readings(CongestionSignal::credits), ElementsAre(2, 2, 2, 2, 1, 1, 1, 0));
}

}  // namespace
}  // namespace flitwave::routing_unit_test
