// A fabric under the kernel: its reset, and its checks as the hardware is broken.
//
// The checks that nothing outside a switch can provoke are in buffers_test.cpp.
#include <gmock/gmock.h>

#include "flitwave/models/routing/algorithms.hpp"
#include "hw/fabric_rig.hpp"
#include "models/helpers.hpp"

namespace flitwave::fabric_test {
namespace {

using testing::ElementsAre;

/// Two routers, each with a terminal on port 0 and the other router on port 1.
FabricParams pair_of_routers(const RouterParams& router = {}) {
  return {make_minimal_routing(cube_of(1), {}), router};
}

FabricParams busy_fabric(const RouterParams& router = {.buffer_flits = 3}) {
  return {make_ugal_routing(grid_of<Mesh>({{3, 2, 4}, {2}}, 2), {.bias = 0}), router};
}

constexpr unsigned kBurst = 60;

void send_burst(FabricRig& rig) {
  Random random = seeded();
  for (TerminalId packet = 0; packet < kBurst; ++packet)
    rig.send(packet % 12, random.below(12), 1 + packet % 5);
}

std::vector<FabricRig::Delivery> deliver_burst(FabricRig& rig) {
  send_burst(rig);
  rig.run(600);
  EXPECT_EQ(rig.deliveries.size(), kBurst);
  EXPECT_TRUE(rig.fabric.idle() && rig.terminals.idle());
  return rig.deliveries;
}

TEST(Fabric, RunsOnAnOrdinaryClockAndIsDestroyedWithPacketsInFlight) {
  auto rig = std::make_unique<FabricRig>(pair_of_routers());
  rig->send(0, 1, 4);
  rig->send(0, 1, 400);
  rig->run(30);
  EXPECT_THAT(rig->deliveries, ElementsAre(FabricRig::Delivery{0, 5 * 2 + 4 + 1}));
  EXPECT_FALSE(rig->fabric.idle());
  rig.reset();
  EXPECT_EQ(sc_core::sc_find_object("fabric"), nullptr);
}

TEST(Fabric, RefusesNoRoutingAndADeadLinkThatDoesNotExist) {
  EXPECT_THAT(refusal_of([] { FabricParams{}.validate(); }), testing::StartsWith("routing:"));
  FabricParams params = pair_of_routers();
  params.dead_links = {{1, 2}};
  EXPECT_EQ(refusal_of([&] { params.validate(); }), "dead_links: there is no port 2 of router 1");
}

TEST(Fabric, RefusesDeadLinksThatLeadToNothing) {
  FabricParams params = pair_of_routers();
  params.dead_links = {{0, 1}};
  Fabric fabric("fabric", params);
  sc_core::sc_signal<bool> low;
  fabric.clk_i(low);
  fabric.rst_i(low);
  EXPECT_THAT([] { sc_core::sc_start(sc_core::SC_ZERO_TIME); },
              testing::ThrowsMessage<sc_core::sc_report>(testing::HasSubstr("needs a Terminals")));
}

TEST(Terminals, RefuseAPacketThatNoBufferCouldHoldRatherThanWaitForEver) {
  FabricRig rig(pair_of_routers({.switching = Switching::virtual_cut_through, .longest_packet = 4}));
  rig.send(0, 1, 9);
  EXPECT_THAT([&] { rig.run(1); },
              testing::ThrowsMessage<sc_core::sc_report>(testing::HasSubstr("a length from 1 to 8 flits")));
}

/// `phase` is how far into a cycle reset rises. At 0 it does so together with the clock.
void expect_reset_to_clear_everything(const RouterParams& router, double phase) {
  FabricRig rig(busy_fabric(router));
  const auto fresh = deliver_burst(rig);
  const std::uint64_t flit_hops = rig.fabric.flit_hops();
  rig.run(phase);
  for (const int cycles : {3, 11, 40, 90}) {
    send_burst(rig);
    rig.run(cycles);
    rig.reset();
    ASSERT_TRUE(rig.fabric.idle() && rig.terminals.idle());
    ASSERT_EQ(rig.fabric.flit_hops(), 0);
    ASSERT_EQ(rig.fabric.now(), 0);
    ASSERT_EQ(deliver_burst(rig), fresh);
    ASSERT_EQ(rig.fabric.flit_hops(), flit_hops);
  }
}

TEST(Reset, ClearsEverythingWhenItRisesWithTheClock) {
  expect_reset_to_clear_everything({.buffer_flits = 3}, 0);
}

TEST(Reset, ClearsEverythingWhenItRisesWhileTheClockIsHigh) {
  expect_reset_to_clear_everything({.buffer_flits = 1,
                                    .shared_flits = 3,
                                    .arbiter = ArbiterKind::matrix,
                                    .input_speedup = 2,
                                    .speculative = true,
                                    .hold_switch = true},
                                   0.25);
}

TEST(Reset, ClearsEverythingWhenItRisesWhileTheClockIsLow) {
  expect_reset_to_clear_everything({.switching = Switching::virtual_cut_through,
                                    .longest_packet = 5,
                                    .vc_allocator = {make_wavefront_allocator},
                                    .switch_allocator = {make_wavefront_allocator},
                                    .wait_for_tail_credit = true},
                                   0.75);
}

/// The first to fail is `check` at this place, and no other check fires.
void expect_failed_check(FabricRig& rig, Check check, Address at) {
  rig.catch_failed_checks();
  rig.run(30);
  ASSERT_FALSE(rig.failed_checks.empty());
  EXPECT_EQ(rig.failed_checks.front().at, at);
  for (const FailedCheck& failed : rig.failed_checks) EXPECT_EQ(check_name(failed.check), check_name(check));
}

/// Puts a packet in the pool as if terminal 0 had begun to send it to terminal 1.
PacketSlot pretend_packet(FabricRig& rig, FlitCount flits) {
  return rig.fabric.packets().add({.destination = 1, .flits = flits}, {1, 0});
}

TEST(Checks, OneFlitPerCycleFiresWhenALinkIsDrivenTwice) {
  FabricRig rig(pair_of_routers());
  rig.send(0, 1, 1);
  rig.catch_failed_checks();
  rig.fabric.injection(0).send({.kind = FlitKind::single});
  rig.run(1);
  EXPECT_THAT(rig.failed_checks,
              ElementsAre(testing::FieldsAre(Check::one_flit_per_cycle, Address{0, 0}, 0)));
}

TEST(Checks, BufferOverflowFiresOnFlitsSentWithoutCredits) {
  FabricRig rig(pair_of_routers({.buffer_flits = 2, .pipeline = {.route = 100}}));
  const PacketSlot packet = pretend_packet(rig, 3);
  for (std::uint16_t index = 0; index < 3; ++index) {
    rig.fabric.link({0, 1}).send({packet, index, 0, flit_kind(index, 3)});
    rig.run(1);
  }
  expect_failed_check(rig, Check::buffer_overflow, {1, 1});
}

TEST(Checks, BufferOverflowFiresOnAVcThatATerminalLacks) {
  FabricRig rig(pair_of_routers());
  rig.fabric.link({1, 0}).send({pretend_packet(rig, 2), 0, 200, FlitKind::head});
  expect_failed_check(rig, Check::buffer_overflow, {1, 0});
}

TEST(Checks, BufferOverflowFiresOnAVcThatASwitchLacks) {
  FabricRig rig(pair_of_routers());
  rig.catch_failed_checks();
  rig.fabric.link({0, 1}).send({pretend_packet(rig, 2), 0, 200, FlitKind::head});
  expect_failed_check(rig, Check::buffer_overflow, {1, 1});
}

TEST(Checks, PacketFramingFiresOnABodyWithoutAHead) {
  FabricRig rig(pair_of_routers());
  rig.fabric.link({0, 1}).send({pretend_packet(rig, 3), 1, 0, FlitKind::body});
  expect_failed_check(rig, Check::packet_framing, {1, 1});
}

TEST(Checks, PacketFramingFiresOnATailThatComesEarly) {
  FabricRig rig(pair_of_routers());
  rig.fabric.link({1, 0}).send({pretend_packet(rig, 3), 0, 0, FlitKind::single});
  expect_failed_check(rig, Check::packet_framing, {1, 0});
}

TEST(Checks, CreditOverflowFiresOnASpuriousCreditToASwitchOrATerminal) {
  FabricRig rig(pair_of_routers());
  rig.catch_failed_checks();
  for (const Vc vc : {0, 200}) {
    rig.fabric.link({0, 1}).return_credit(vc);
    expect_failed_check(rig, Check::credit_overflow, {0, 1});
    rig.reset();
    rig.fabric.router(1).links->inputs[0]->return_credit(vc);
    expect_failed_check(rig, Check::credit_overflow, {1, 0});
    rig.reset();
  }
}

TEST(Checks, FlitOnceFiresOnADuplicateDuringOrAfterItsPacket) {
  FabricRig rig(
      pair_of_routers({.buffer_flits = 1, .pipeline = {.credit = 100}}));  // only the head gets through
  for (const FlitCount flits : {1, 2}) {
    rig.send(0, 1, flits);
    rig.run(20);
    rig.fabric.link({1, 0}).send({0, 0, 0, flit_kind(0, flits)});
    expect_failed_check(rig, Check::flit_once, {1, 0});
    rig.reset();
  }
}

TEST(Checks, FlitOnceFiresOnAFlitOfNoPacketBeforeASwitchCanLookItUp) {
  FabricRig rig(pair_of_routers({.arbiter = ArbiterKind::age}));
  rig.send(0, 1, 100);
  rig.run(1);
  rig.fabric.link({0, 1}).send({.packet = 4'000'000'000});
  expect_failed_check(rig, Check::flit_once, {1, 1});
}

TEST(Checks, FlitOrderFiresOnAFlitThatOvertakes) {
  FabricRig rig(pair_of_routers());
  rig.fabric.link({1, 0}).send({pretend_packet(rig, 3), 1, 0, FlitKind::body});
  expect_failed_check(rig, Check::flit_order, {1, 0});
}

/// Gives every packet the route that the test has set.
struct Misrouting final : Routing {
  Misrouting() : Routing(grid_of<Mesh>({{2}}), {}, {}) {}
  void list_routes(const RouteQuery& /*query*/, std::vector<Route>& routes) const override {
    routes.push_back(route);
  }

  Route route;
};

TEST(Checks, RouteExistsFiresOnAPortOrClassThatIsNotThere) {
  const auto routing = std::make_shared<Misrouting>();
  FabricRig rig({routing});
  for (const Route& route : {Route{{.port = 2}, 1}, Route{{.port = 300}, 1}, Route{{.port = 1}, bit(1)},
                             Route{{.port = 1, .links = 2}, 1}}) {
    routing->route = route;
    rig.send(0, 1, 1);
    expect_failed_check(rig, Check::route_exists, {0, route.hop.links == 1 ? Port{0} : Port{1}});
    rig.reset();
  }
}

TEST(Checks, FlitDestinationFiresOnAPacketThatLeavesEarly) {
  const auto routing = std::make_shared<Misrouting>();
  routing->route = {{.port = 0}, 1};
  FabricRig rig({routing});
  rig.send(0, 1, 1);
  expect_failed_check(rig, Check::flit_destination, {0, 0});
}

TEST(Checks, WithoutAHandlerAFailedCheckIsAKernelErrorThatNamesItsPlace) {
  FabricRig rig(pair_of_routers());
  rig.fabric.link({0, 1}).return_credit(0);
  EXPECT_THAT([&] { rig.run(5); },
              testing::ThrowsMessage<sc_core::sc_report>(testing::ContainsRegex(
                  "Error: flitwave/check: credit_overflow: .* router 0 port 1 in cycle 2")));
}

class ChecksOfEachQueueing : public testing::TestWithParam<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(, ChecksOfEachQueueing, testing::Range<std::size_t>(0, kQueueings.size()));

TEST_P(ChecksOfEachQueueing, AnyForgedFlitIsAFailedCheckThatResetClears) {
  FabricRig rig(busy_fabric({.buffer_flits = 3,
                             .arbiter = ArbiterKind::age,
                             .hold_switch = true,
                             .queueing = kQueueings[GetParam()].value}));
  rig.catch_failed_checks();
  const auto fresh = deliver_burst(rig);
  Random random = seeded();
  const auto often_small = [&](unsigned small) { return random.below(random.below(4) == 0 ? ~0U : small); };
  for (int trial = 0; trial < 200; ++trial) {
    rig.reset();
    send_burst(rig);
    rig.run(1 + random.below(40));
    const Address from{random.below(6), static_cast<Port>(random.below(rig.fabric.topology().ports(0)))};
    if (rig.fabric.topology().output(from).kind == Wire::Kind::unconnected) continue;
    rig.fabric.link(from).send({often_small(20), static_cast<std::uint16_t>(often_small(3)),
                                static_cast<Vc>(often_small(4)), static_cast<FlitKind>(random.below(4))});
    rig.run(150);
    ASSERT_FALSE(rig.failed_checks.empty()) << "trial " << trial;
  }
  rig.reset();
  EXPECT_EQ(deliver_burst(rig), fresh);
}

}  // namespace
}  // namespace flitwave::fabric_test
