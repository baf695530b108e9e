// The blocks of a switch that keep its state, without the kernel.
#include <deque>
#include <set>

#include <gmock/gmock.h>

#include "flitwave/hw/blocks/congestion_meter.hpp"
#include "flitwave/hw/blocks/crossbar.hpp"
#include "flitwave/hw/blocks/input_buffers.hpp"
#include "flitwave/hw/blocks/routing_unit.hpp"
#include "flitwave/models/routing/algorithms.hpp"
#include "models/helpers.hpp"

namespace flitwave::buffers_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using Depths = std::vector<FlitCount>;

auto fails(Check check, Port port) {
  return testing::Throws<CheckError>(
      testing::AllOf(testing::Field(&CheckError::check, check), testing::Field(&CheckError::port, port)));
}

struct OwnPool {
  QueuePool<InputFlit> nodes;
};

/// Input buffers whose credits go nowhere.
template <Width kWidth = Width::one_word>
struct Buffers : OwnPool, InputBuffers<kWidth> {
  Buffers(const Depths& depths, unsigned vcs, FlitCount shared)
      : InputBuffers<kWidth>(depths, vcs, shared, nodes) {
    for (Port port = 0; port < this->ports(); ++port) this->connect(port, nullptr, {credit_line, upstream});
  }

  bool push(VcIndex index, Flit flit, Cycle now) {
    flit.vc = (*this)[index].vc();
    return InputBuffers<kWidth>::push(this->port((*this)[index].input()), flit, now);
  }

  /// Takes the flit at the front of a VC, by way of the stages that it has yet to pass.
  Flit take_front(VcIndex index, Cycle now) {
    InputVc& vc = (*this)[index];
    if (vc.state() == VcState::idle) this->set_route(vc, 0, 1, now, 0);
    if (vc.state() == VcState::routed) this->set_output_vc(vc, 0, upstream_vcs[0], now, 0);
    const Flit flit = this->front(vc);
    this->pop(vc, upstream_vcs[0], flit.tail(), now);
    ++line_cycle;
    credit_line.advance([](auto /*credits*/) {});
    return flit;
  }

  std::vector<VcIndex> waiting(VcState state) const {
    std::vector<VcIndex> all;
    this->for_each_waiting(state, [&](VcIndex index) { all.push_back(index); });
    return all;
  }

  Cycle line_cycle = 0;
  CreditLine credit_line{line_cycle, 1};
  std::array<CreditCounter, kMaxVcs> upstream_vcs;
  CreditTarget upstream{upstream_vcs.data()};
};

template <Width kWidth>
void expect_waiting_vcs_to_match_a_set(Port ports, unsigned vcs) {
  Random random = seeded();
  Buffers<kWidth> buffers(Depths(ports, 1), vcs, 0);
  std::set<VcIndex> twin;
  const auto listed = [&] { return std::vector(twin.begin(), twin.end()); };
  for (int step = 0; step < 100; ++step) {
    if (const VcIndex removed = random.below(buffers.size()); twin.erase(removed) > 0)
      buffers.take_front(removed, 0);
    const VcIndex added = step == 99 ? buffers.size() - 1 : random.below(buffers.size());
    ASSERT_EQ(buffers.push(added, {.kind = FlitKind::single}, 0), twin.insert(added).second);
    ASSERT_EQ(buffers.waiting(VcState::idle), listed());
  }

  for (const VcIndex index : twin) buffers.set_route(buffers[index], 0, 1, 0, 1);
  EXPECT_FALSE(buffers.any_waiting(VcState::idle) || buffers.any_waiting(VcState::routed));
  EXPECT_TRUE(buffers.end_cycle());
  EXPECT_EQ(buffers.waiting(VcState::routed), listed());
  buffers.reset();
  EXPECT_FALSE(buffers.end_cycle());
}

TEST(InputBuffers, ListTheWaitingVcsAtEitherWidthAndSkipOneThatHasJustEnteredAStage) {
  expect_waiting_vcs_to_match_a_set<Width::one_word>(1, 1);
  expect_waiting_vcs_to_match_a_set<Width::one_word>(16, 4);
  for (const Port ports : {1, 64, 65, 200}) expect_waiting_vcs_to_match_a_set<Width::any>(ports, 1);
  expect_waiting_vcs_to_match_a_set<Width::any>(kMaxPorts, kMaxVcs);
}

TEST(InputBuffers, SkipASenderForAsLongAsItHasNoCredit) {
  Buffers buffers(Depths{4}, 2, 0);
  CreditCounters credits(Depths{1}, {.vcs = 2});
  credits.spend(0, 1, true);
  for (const Vc vc : {0, 1}) {
    EXPECT_TRUE(buffers.push(vc, {}, 0));
    buffers.set_route(buffers[vc], 0, 1, 0, 0);
    buffers.set_output_vc(buffers[vc], vc, credits.acquire(0, vc), 0, 0);
  }
  Stalls stalls;
  const auto senders = [&] {
    buffers.end_cycle();
    buffers.skip_blocked_senders(credits, 1, stalls);
    return buffers.waiting(VcState::active);
  };
  EXPECT_THAT(senders(), ElementsAre(0));
  EXPECT_THAT(senders(), ElementsAre(0));
  EXPECT_TRUE(credits.receive(0, 1));
  EXPECT_THAT(senders(), ElementsAre(0, 1));
  EXPECT_EQ(stalls.no_credit, 2);
}

TEST(DelayLine, DeliversEachEntryOnTimeAndInOrderAsItsRingWrapsAndGrows) {
  Random random = seeded();
  for (const Delay delay : {1, 3, 40}) {
    Cycle now = 0;
    DelayLine<int> line(now, delay);
    std::deque<std::pair<Cycle, int>> twin;
    for (int posted = 0; now < 1000;) {
      ++now;
      line.advance([&](std::span<const int> due) {
        for (const int entry : due) {
          ASSERT_EQ(std::pair(now, entry), twin.at(0));
          twin.pop_front();
        }
      });
      ASSERT_TRUE(twin.empty() ? line.empty() : !line.empty() && twin.front().first > now);
      if (now == 600) {
        line.clear();
        twin.clear();
      }
      for (unsigned left = random.below(4) == 0 ? 0 : random.below(1 + now / 2); left > 0; --left)
        twin.emplace_back(now + delay, line.post() = ++posted);
    }
  }
}

TEST(InputBuffers, KeepEachVcInOrderAndCountTheirUse) {
  const Depths depths{3, 1, 5};
  Buffers buffers(depths, 2, 0);
  std::vector<std::deque<PacketSlot>> twins(6);
  std::vector<BufferUse> use(3);
  Random random = seeded();
  for (PacketSlot now = 0; now < 3000; ++now) {
    if (now == 1000) {
      buffers.clear_counters(now);
      use.assign(3, {});
    }
    const VcIndex in = random.below(6);
    if (twins[in].size() < depths[in / 2]) {
      EXPECT_TRUE(buffers.push(in, {.packet = now}, now));
      twins[in].push_back(now);
    }
    const VcIndex out = random.below(6);
    for (Port port = 0; port < 3; ++port) {
      const FlitCount held = twins[2 * port].size() + twins[2 * port + 1].size();
      use[port] = {use[port].flit_cycles + held, std::max(use[port].peak, held)};
    }
    if (!twins[out].empty()) {
      ASSERT_EQ(buffers.take_front(out, now).packet, twins[out].front());
      twins[out].pop_front();
    }
    ASSERT_EQ(buffers.use(now % 3, now + 1).flit_cycles, use[now % 3].flit_cycles);
    ASSERT_EQ(buffers.use(now % 3, now + 1).peak, use[now % 3].peak);
  }
}

TEST(InputBuffers, AVcWaitsForOneStageAtATime) {
  Buffers buffers(Depths{4}, 1, 0);
  const auto waits = [&] {
    return std::string(buffers.waiting(VcState::idle).size(), 'R') +
           std::string(buffers.waiting(VcState::routed).size(), 'V') +
           std::string(buffers.waiting(VcState::active).size(), 'S');
  };
  EXPECT_TRUE(buffers.push(0, {.kind = FlitKind::head}, 0));
  EXPECT_EQ(waits(), "R");
  buffers.set_route(buffers[0], 0, 1, 0, 0);
  EXPECT_EQ(waits(), "V");
  CreditCounter downstream;
  buffers.set_output_vc(buffers[0], 0, downstream, 1, 0);
  EXPECT_EQ(waits(), "S");
  buffers.take_front(0, 2);
  EXPECT_EQ(waits(), "");
  EXPECT_FALSE(buffers.end_cycle());
  EXPECT_TRUE(buffers.push(0, {.kind = FlitKind::tail}, 3));
  EXPECT_TRUE(buffers.push(0, {.kind = FlitKind::single}, 4));
  EXPECT_EQ(waits(), "S");
  buffers.take_front(0, 4);
  EXPECT_EQ(waits(), "R");
}

TEST(InputBuffers, OverflowPastAVcsShareOrThePortsOrWhereThereIsNoBuffer) {
  Buffers buffers(Depths{2, 0}, 2, 3);
  for (int flit = 0; flit < 2 + 3; ++flit) EXPECT_TRUE(buffers.push(0, {}, 0));
  EXPECT_FALSE(buffers.push(0, {}, 0));
  for (int flit = 0; flit < 2; ++flit) EXPECT_TRUE(buffers.push(1, {}, 0));
  EXPECT_FALSE(buffers.push(1, {}, 0));
  EXPECT_FALSE(buffers.push(buffers.index_of(1, 0), {}, 0));
}

TEST(InputBuffers, OverflowOnceTheSharedBufferIsLentThoughOtherVcsAreEmpty) {
  Buffers buffers(Depths{4}, 4, 4);
  for (const VcIndex index : {0, 1}) {
    for (int flit = 0; flit < 4 + 2; ++flit) EXPECT_TRUE(buffers.push(index, {}, 0));
  }
  EXPECT_FALSE(buffers.push(0, {}, 0));
  EXPECT_TRUE(buffers.push(2, {}, 0));
  buffers.take_front(1, 0);
  EXPECT_TRUE(buffers.push(0, {}, 0));
}

TEST(InputBuffers, GiveTheirMemoryBackToThePoolOnLeavingAndOnReset) {
  Buffers buffers(Depths{8}, 2, 0);
  std::set<const Flit*> places;
  for (int round = 0; round < 1000; ++round) {
    for (const VcIndex index : {0, 1, 1}) EXPECT_TRUE(buffers.push(index, {}, 0));
    places.insert({&buffers.front(buffers[0]), &buffers.front(buffers[1])});
    buffers.take_front(0, 0);
    buffers.reset();
  }
  EXPECT_LE(places.size(), 3);
}

TEST(CreditCounters, AVcBorrowsFromThePoolButNeverFromAnothersReserve) {
  constexpr int kOwn = 2;
  constexpr int kShared = 3;
  CreditCounters credits(Depths{kOwn}, {.vcs = 3, .shared_flits = kShared});
  std::array<int, 3> out{};
  Random random = seeded();
  for (int step = 0; step < 3000; ++step) {
    const Vc vc = random.below(3);
    int pool = kShared;
    for (const int flits : out) pool -= std::max(flits - kOwn, 0);
    const int room = std::max(kOwn - out[vc], 0) + pool;
    ASSERT_EQ(credits.room(0, vc), room);
    ASSERT_EQ(credits.can_send(0, vc), room > 0);
    ASSERT_EQ(credits.borrows(0, vc), out[vc] > kOwn);
    ASSERT_EQ(credits.unreturned(0, vc), out[vc]);
    ASSERT_EQ(credits.unreturned(0), out[0] + out[1] + out[2]);
    if (room > 0 && random.below(2) == 0) {
      credits.spend(0, vc, false);
      ++out[vc];
    } else if (out[vc] > 0) {
      EXPECT_TRUE(credits.receive(0, vc));
      --out[vc];
    }
  }
}

TEST(CreditCounters, AReservationKeepsRoomForItsPacketAlone) {
  CreditCounters credits(Depths{1}, {.vcs = 2, .shared_flits = 2});
  EXPECT_FALSE(credits.reserve(0, 0, 4));
  EXPECT_TRUE(credits.reserve(0, 0, 3));
  EXPECT_EQ(credits.room(0, 1), 1);
  EXPECT_FALSE(credits.receive(0, 0));
  for (int flit = 0; flit < 3; ++flit) {
    EXPECT_TRUE(credits.can_send(0, 0));
    credits.spend(0, 0, flit == 2);
  }
  EXPECT_FALSE(credits.can_send(0, 0));
  for (int flit = 0; flit < 3; ++flit) EXPECT_TRUE(credits.receive(0, 0));
  EXPECT_EQ(credits.room(0, 1), 3);
}

TEST(CreditCounters, AVcIsFreeAfterItsTailOrElseAfterTheTailsCredit) {
  for (const bool wait : {false, true}) {
    CreditCounters credits(Depths{4}, {.vcs = 2, .wait_for_tail_credit = wait});
    credits.acquire(0, 1);
    credits.spend(0, 1, false);
    EXPECT_TRUE(credits.receive(0, 1));
    EXPECT_EQ(credits.free_vcs(0), 0b01);
    credits.spend(0, 1, false);
    credits.spend(0, 1, true);
    EXPECT_TRUE(credits.receive(0, 1));
    EXPECT_EQ(credits.free_vcs(0), wait ? 0b01 : 0b11);
    EXPECT_TRUE(credits.receive(0, 1));
    EXPECT_EQ(credits.free_vcs(0), 0b11);
  }
}

TEST(Checks, CreditUnderflowFiresOnASendWithoutACredit) {
  CreditCounters credits(Depths{0, 1}, {.shared_flits = 1});
  credits.spend(1, 0, false);
  credits.spend(1, 0, false);
  EXPECT_THAT([&] { credits.spend(1, 0, false); }, fails(Check::credit_underflow, 1));
  EXPECT_THAT([&] { credits.spend(0, 0, false); }, fails(Check::credit_underflow, 0));
}

TEST(Checks, CrossbarConflictFiresOnTwoGrantsOfOneOutputInACycle) {
  testing::MockFunction<void(Vc)> sent;
  const struct {
    void send(const Flit& /*flit*/, Vc vc) const { on_send(vc); }
    std::function<void(Vc)> on_send;
  } port{sent.AsStdFunction()};
  EXPECT_CALL(sent, Call(3)).Times(2);
  Crossbar<Width::one_word> crossbar;
  crossbar.traverse({}, 1, 3, port);
  crossbar.traverse({}, 2, 3, port);
  EXPECT_THAT([&] { crossbar.traverse({}, 1, 0, port); }, fails(Check::crossbar_conflict, 1));
}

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

std::string verdict(const RouterParams& params, MakeRouting* make = make_minimal_routing) {
  return refusal_of([&] { params.validate(*make(grid_of<Torus>({{4}}), {})); });
}

TEST(RouterParams, RefusesOneVcTooFewAndSaysHowManyAreNeeded) {
  EXPECT_THAT(verdict({.vcs = 1}), HasSubstr("at least 2 VCs"));
  EXPECT_EQ(verdict({.vcs = 2}), "accepted");
  for (MakeRouting* make : {make_valiant_routing, make_ugal_routing}) {
    EXPECT_THAT(verdict({.vcs = 3}, make), HasSubstr("at least 4 VCs"));
    EXPECT_THAT(verdict({.vcs = 7, .vc_sets = 2}, make), HasSubstr("at least 8 VCs (4 for each"));
    EXPECT_EQ(verdict({.vcs = 8, .vc_sets = 2}, make), "accepted");
  }
  EXPECT_EQ(verdict({.vcs = 1, .allow_deadlock = true}), "accepted");
  EXPECT_THAT(verdict({.vcs = 0, .allow_deadlock = true}), StartsWith("vcs:"));
  EXPECT_THAT(verdict({.vcs = 1, .vc_sets = 2, .allow_deadlock = true}), StartsWith("vcs:"));
}

TEST(RouterParams, RefusesSizesOutOfRange) {
  EXPECT_EQ(verdict({.vcs = kMaxVcs, .buffer_flits = kMaxFlits}), "accepted");
  EXPECT_THAT(verdict({.vcs = kMaxVcs + 1}), StartsWith("vcs:"));
  EXPECT_THAT(verdict({.vc_sets = 0}), StartsWith("vc_sets:"));
  EXPECT_THAT(verdict({.buffer_flits = 0}), StartsWith("buffer_flits:"));
  EXPECT_THAT(verdict({.buffer_flits = kMaxFlits + 1}), StartsWith("buffer_flits:"));
  EXPECT_THAT(verdict({.shared_flits = kMaxFlits + 1}), StartsWith("shared_flits:"));
  EXPECT_THAT(verdict({.pipeline = {.switch_alloc = 0}}), StartsWith("pipeline:"));
  EXPECT_THAT(verdict({.input_speedup = 0}), StartsWith("input_speedup:"));
  EXPECT_THAT(verdict({.allocator_iterations = 0}), StartsWith("allocator_iterations:"));
}

TEST(RouterParams, WholePacketSwitchingNeedsBuffersThatHoldAPacket) {
  for (const Switching switching : {Switching::virtual_cut_through, Switching::store_and_forward}) {
    EXPECT_THAT(verdict({.switching = switching, .buffer_flits = 19, .longest_packet = 20}),
                HasSubstr("at least 20 flits"));
    EXPECT_EQ(verdict({.switching = switching, .longest_packet = 20}), "accepted");
  }
  EXPECT_EQ(verdict({.buffer_flits = 1, .longest_packet = 20}), "accepted");
}

}  // namespace
}  // namespace flitwave::buffers_test
