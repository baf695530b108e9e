#include <fstream>
#include <sstream>

#include <gmock/gmock.h>

#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/topology/hyperx.hpp"
#include "hw/tlm_models.hpp"
#include "support/program.hpp"

namespace flitwave::tlm_test {
namespace {

using testing::HasSubstr;

constexpr unsigned kInitiators = 15;  // the last terminal has none

/// A 4x4 HyperX with four memories in one row, whose regions adjoin.
InterconnectParams hyperx_bus(MakeRouting* make = make_minimal_routing) {
  InterconnectParams params{.clock_period = nanoseconds(2)};
  params.fabric.routing = make(std::make_shared<HyperX>(GridParams{.dimensions = {{4}, {4}}}), {.bias = 0});
  params.fabric.router.vcs = 2 * params.fabric.routing->traits().vc_classes;
  params.fabric.router.flit_bytes = 8;
  params.address_map = {{0x1000, kMemoryBytes, 4},
                        {0x2000, kMemoryBytes, 5, false},
                        {0x3000, kMemoryBytes, 6, true, TargetStyle::blocking},
                        {0x4000, kMemoryBytes, 7, true, TargetStyle::non_blocking}};
  return params;
}

struct Platform {
  explicit Platform(const InterconnectParams& params, unsigned bound_memories = 4) : bus("bus", params) {
    for (unsigned index = 0; index < kInitiators; ++index) {
      initiators.emplace_back(sc_core::sc_gen_unique_name("cpu"), index, params.address_map);
      connect(initiators.back().socket, bus.target_socket[index]);
    }
    for (const AddressRegion& region : std::span(params.address_map).first(bound_memories)) {
      memories.emplace_back(sc_core::sc_gen_unique_name("memory"), 100 + region.terminal, region);
      connect(bus.initiator_socket[region.terminal], memories.back().socket);
    }
  }

  template <class From, class To>
  void connect(From& from, To& to) {
    Monitor& monitor = monitors.emplace_back(sc_core::sc_gen_unique_name("monitor"));
    from.bind(monitor.in);
    monitor.out.bind(to);
  }

  /// Runs one blocking call from terminal 0 until all is still, and returns how long the call took.
  sc_time call(Payload& payload, sc_time delay = sc_core::SC_ZERO_TIME) {
    const std::uint64_t start = sc_core::sc_time_stamp().value();  // the kernel returns a reference
    sc_time end;
    for (RandomMemory& memory : memories) memory.instant = true;
    sc_core::sc_spawn([&] {
      initiators[0].socket->b_transport(payload, delay);
      end = sc_core::sc_time_stamp() + delay;
    });
    sc_core::sc_start();
    return end - sc_time::from_value(start);
  }

  tlm::tlm_response_status status_of(std::uint64_t address, unsigned bytes, unsigned width) {
    Access read(tlm::TLM_READ_COMMAND, address, Bytes(bytes));
    read.set_streaming_width(width);
    call(read);
    return read.get_response_status();
  }

  Interconnect<kTestBusWidth> bus;
  std::deque<RandomInitiator> initiators;
  std::deque<RandomMemory> memories;
  std::deque<Monitor> monitors;
};

void expect_to_read_back(const InterconnectParams& params) {
  constexpr unsigned kEach = 150;
  Platform platform(params);
  const auto blocks = [](unsigned index) { return index % 4 == 3; };
  for (unsigned index = 0; index < kInitiators; ++index) {
    RandomInitiator& initiator = platform.initiators[index];
    blocks(index) ? initiator.start_blocking(kEach) : initiator.start_non_blocking(kEach);
  }
  sc_core::sc_start();
  for (unsigned index = 0; index < kInitiators; ++index) {
    const RandomInitiator& initiator = platform.initiators[index];
    EXPECT_EQ(initiator.checked, kEach);
    EXPECT_EQ(initiator.freed, blocks(index) ? 0 : kEach);
    for (unsigned memory = 0; memory < platform.memories.size(); ++memory) {
      const auto slice = platform.memories[memory].bytes.begin() + index * kSliceBytes;
      EXPECT_EQ(Bytes(slice, slice + kSliceBytes), initiator.slices[memory]);
    }
  }
  for (const Monitor& monitor : platform.monitors) EXPECT_TRUE(monitor.quiet()) << monitor.name();
}

TEST(Tlm, ReadsBackWhatItWroteUnderUgal) { expect_to_read_back(hyperx_bus(make_ugal_routing)); }

/// Odd terminals are urgent, and the links of one dimension are slow.
InterconnectParams bus_with_classes(Queueing queueing) {
  InterconnectParams params = hyperx_bus(make_ugal_routing);
  RouterParams& router = params.fabric.router;
  router.queueing = queueing;
  router.speedup = queueing == Queueing::combined ? 1.5 : 1;
  router.classes = {{"urgent", 1}, {"bulk"}};
  router.vcs *= 2;
  params.fabric.rates.tiers = {1, 0.4};
  params.max_backlog = 2;
  for (TerminalId id = 1; id < kInitiators; id += 2) params.initiator_classes[id] = "urgent";
  return params;
}

TEST(Tlm, ReadsBackWhatItWroteInClassesThroughVirtualOutputQueues) {
  expect_to_read_back(bus_with_classes(Queueing::virtual_output));
}
TEST(Tlm, ReadsBackWhatItWroteInClassesThroughOutputQueues) {
  expect_to_read_back(bus_with_classes(Queueing::combined));
}

TEST(Tlm, AnUrgentTransactionPassesALongOneFromItsOwnTerminal) {
  InterconnectParams params = bus_with_classes(Queueing::input);
  params.fabric.routing = hyperx_bus().fabric.routing;
  params.initiator_classes[0] = "bulk";
  Platform platform(params);
  const auto read_beside_write = [&](unsigned bytes_written, const char* name) {
    Access write(tlm::TLM_WRITE_COMMAND, 0x2000, Bytes(bytes_written));
    Access read(tlm::TLM_READ_COMMAND, 0x1000, Bytes(8));
    if (name != nullptr) read.set_extension(new TrafficClassExtension(name));
    sc_core::sc_spawn([&] {
      sc_time delay;
      if (bytes_written > 0) platform.initiators[0].socket->b_transport(write, delay);
    });
    return platform.call(read, nanoseconds(40)) / params.clock_period;
  };
  const double alone = read_beside_write(0, "urgent");
  EXPECT_LE(read_beside_write(4000, "urgent"), alone + 2);  // a flit may hold the slow link
  EXPECT_GT(read_beside_write(4000, nullptr), alone + 4000.0 / 8);
}

TEST(Tlm, RefusesATransactionsUnknownClass) {
  Platform platform(bus_with_classes(Queueing::input));
  Access read(tlm::TLM_READ_COMMAND, 0x1000, Bytes(8));
  read.set_extension(new TrafficClassExtension("urgnet"));
  EXPECT_THAT([&] { platform.call(read); }, testing::ThrowsMessage<sc_core::sc_report>(HasSubstr(
                                                "no traffic class 'urgnet'; the router has urgent, bulk")));
}

TEST(Tlm, RefusesAnInitiatorsUnknownClass) {
  InterconnectParams params = hyperx_bus();
  params.initiator_classes[3] = "fast";
  EXPECT_THAT([&] { Interconnect<32>("bus", params); },
              testing::ThrowsMessage<ParameterError>(HasSubstr("no traffic class 'fast'")));
}

TEST(Tlm, ReadsBackWhatItWroteUnderOmniwar) { expect_to_read_back(hyperx_bus(make_omniwar_routing)); }

TEST(Tlm, ReadsBackWhatItWroteThroughTinyBuffersThatHoldWholePackets) {
  InterconnectParams params = hyperx_bus(make_valiant_routing);
  params.fabric.router.switching = Switching::store_and_forward;
  params.fabric.router.buffer_flits = 3;
  params.max_outstanding = 2;
  expect_to_read_back(params);
}

TEST(Tlm, ReadsBackWhatItWroteWithTheShortestBacklogAndSlowTerminals) {
  InterconnectParams params = hyperx_bus(make_ugal_routing);
  params.max_backlog = 1;
  params.fabric.router.shared_flits = 3;
  params.fabric.receivers = {{0, {.rate = 0.3}}, {4, {.rate = 0.6, .buffer_flits = 1}}};
  expect_to_read_back(params);
}

TEST(Tlm, ReadsBackWhatItWroteThroughDeflectionSwitches) {
  InterconnectParams params = hyperx_bus();
  params.fabric.router.switching = Switching::deflection;
  expect_to_read_back(params);
}

TEST(Tlm, ALoneTransactionFollowsTheTimingContract) {
  const InterconnectParams params = hyperx_bus();
  Platform platform(params);
  const auto one_way = [&](unsigned routers, unsigned flits) {
    return (1 + 5 * routers + flits + 1) * params.clock_period;
  };
  for (const auto& [address, routers] : {std::pair{0x1000U, 2U}, {0x4000U, 3U}}) {
    for (const auto command : {tlm::TLM_READ_COMMAND, tlm::TLM_WRITE_COMMAND}) {
      for (const auto& [bytes, flits] : {std::pair{1U, 2U}, {8U, 2U}, {9U, 3U}, {128U, 17U}}) {
        Access each(command, address, Bytes(bytes));
        const std::uint64_t hops_before = platform.bus.flit_hops();
        EXPECT_EQ(platform.call(each), one_way(routers, flits) + one_way(routers, 1));
        EXPECT_EQ(platform.bus.flit_hops() - hops_before, routers * (flits + 1));
      }
    }
  }
  Access decoupled(tlm::TLM_READ_COMMAND, 0x1000, Bytes(8));
  EXPECT_EQ(platform.call(decoupled, nanoseconds(101)), nanoseconds(100) + one_way(2, 1) + one_way(2, 2));
}

TEST(Tlm, DataPastTheLongestPacketIsSegmented) {
  InterconnectParams params = hyperx_bus();
  params.fabric.router.flit_bytes = 1;
  params.max_packet_flits = kMaxFlits;
  Platform platform(params);
  Access stream(tlm::TLM_WRITE_COMMAND, 0x1000, Bytes(kMaxFlits, 7));
  stream.set_streaming_width(4);
  platform.call(stream);
  EXPECT_TRUE(stream.is_response_ok());
  EXPECT_EQ(platform.bus.flit_hops(),
            2 * (kMaxFlits + 2 + 1));  // two headers and the response, in two routers
}

TEST(Tlm, AnIdleFabricCostsNoDeltaCycles) {
  Platform platform(hyperx_bus());
  sc_core::sc_start();
  EXPECT_EQ(sc_core::sc_time_stamp(), sc_core::SC_ZERO_TIME);
  const auto deltas_of_a_call_after = [&](const sc_time& idle) {
    const std::uint64_t before = sc_core::sc_delta_count();
    Access read(tlm::TLM_READ_COMMAND, 0x1000, Bytes(8));
    platform.call(read, idle);
    return sc_core::sc_delta_count() - before;
  };
  const std::uint64_t soon = deltas_of_a_call_after(nanoseconds(2));
  EXPECT_GT(soon, 0);
  EXPECT_EQ(deltas_of_a_call_after(nanoseconds(2e9)), soon);
}

TEST(Tlm, AStalledTargetHoldsBackItsInitiator) {
  InterconnectParams params = hyperx_bus();
  params.address_map.resize(1);
  params.max_outstanding = 3;
  Platform platform(params, 1);
  platform.memories[0].stalled = true;
  RandomInitiator& initiator = platform.initiators[0];
  initiator.start_non_blocking(50);
  sc_core::sc_start();
  EXPECT_EQ(initiator.accepted - initiator.checked, params.max_outstanding);
  EXPECT_EQ(platform.monitors.back().requests, 1);
}

TEST(Tlm, AStalledInitiatorHoldsBackOnlyItself) {
  const InterconnectParams params = hyperx_bus();
  Platform platform(params);
  platform.initiators[0].stalled = true;
  for (const unsigned index : {0, 1}) platform.initiators[index].start_non_blocking(50);
  sc_core::sc_start();
  EXPECT_EQ(platform.initiators[0].accepted, params.max_outstanding);
  EXPECT_EQ(platform.initiators[0].checked, 1);
  EXPECT_EQ(platform.initiators[1].checked, 50);
}

TEST(Tlm, AnInitiatorThatCompletesEarlyGetsNoResponse) {
  Platform platform(hyperx_bus());
  RandomInitiator& initiator = platform.initiators[0];
  initiator.posts = true;
  initiator.start_non_blocking(50);
  sc_core::sc_start();
  EXPECT_EQ(initiator.checked, 0);
  EXPECT_EQ(initiator.freed, 50);
  EXPECT_THAT(std::span(platform.memories[0].bytes).first(kSliceBytes),
              testing::ElementsAreArray(initiator.slices[0]));
}

TEST(Tlm, AnAccessMustLieInOneRegionThatHasATarget) {
  Platform platform(hyperx_bus(), 3);
  EXPECT_EQ(platform.status_of(0xfff, 1, 1), tlm::TLM_ADDRESS_ERROR_RESPONSE);
  EXPECT_EQ(platform.status_of(0x1ffc, 5, 5), tlm::TLM_ADDRESS_ERROR_RESPONSE);
  EXPECT_EQ(platform.status_of(0x4000, 4, 4), tlm::TLM_ADDRESS_ERROR_RESPONSE);
  EXPECT_EQ(platform.status_of(~std::uint64_t{0}, 4, 4), tlm::TLM_ADDRESS_ERROR_RESPONSE);
  EXPECT_EQ(platform.bus.flit_hops(), 0);
  EXPECT_EQ(platform.status_of(0x1ffc, 4, 4), tlm::TLM_OK_RESPONSE);
  EXPECT_EQ(platform.status_of(0x1ffc, 64, 4), tlm::TLM_OK_RESPONSE);
}

TEST(Tlm, DebugTransportBypassesTheFabricAndDmiIsRefused) {
  Platform platform(hyperx_bus());
  sc_core::sc_start();
  auto& socket = platform.initiators[0].socket;
  Access write(tlm::TLM_WRITE_COMMAND, 0x3002, {8, 9});
  EXPECT_EQ(socket->transport_dbg(write), 2);
  EXPECT_FALSE(write.is_dmi_allowed());
  EXPECT_THAT(std::span(platform.memories[2].bytes).first(4), testing::ElementsAre(0, 0, 8, 9));
  Access straddling(tlm::TLM_READ_COMMAND, 0x1fff, Bytes(2));
  EXPECT_EQ(socket->transport_dbg(straddling), 0);
  Access wanted(tlm::TLM_READ_COMMAND, 0x1000, Bytes(1));
  tlm::tlm_dmi dmi;
  EXPECT_FALSE(socket->get_direct_mem_ptr(wanted, dmi));
  EXPECT_EQ(platform.bus.flit_hops(), 0);
}

TEST(Tlm, APhaseOutOfTurnIsAnError) {
  const InterconnectParams params = hyperx_bus();
  Interconnect<kTestBusWidth> bus("bus", params);
  RandomInitiator initiator("cpu", 0, params.address_map);
  initiator.socket.bind(bus.target_socket[2]);
  sc_core::sc_start();
  Access read(tlm::TLM_READ_COMMAND, 0x1000, Bytes(1));
  tlm::tlm_phase phase = tlm::END_RESP;
  sc_time delay;
  EXPECT_THAT([&] { initiator.socket->nb_transport_fw(read, phase, delay); },
              testing::ThrowsMessage<sc_core::sc_report>(
                  HasSubstr("END_RESP breaks the base protocol, at bus.target_socket_2")));
}

TEST(Tlm, BadParametersAreRefusedByCause) {
  const auto expect_refusal = [](const char* cause, void (*spoil)(InterconnectParams&)) {
    InterconnectParams params = hyperx_bus();
    spoil(params);
    EXPECT_THAT([&] { Interconnect<>("bus", params); },
                testing::ThrowsMessage<ParameterError>(HasSubstr(cause)));
  };
  expect_refusal("0x2000 overlaps the one at 0x1000", [](auto& params) { ++params.address_map[0].size; });
  expect_refusal("0x1000 is empty", [](auto& params) { params.address_map[0].size = 0; });
  expect_refusal("past the last address", [](auto& params) { params.address_map[0].base = ~0ULL; });
  expect_refusal("names terminal 16", [](auto& params) { params.address_map[0].terminal = 16; });
  expect_refusal("clock_period", [](auto& params) { params.clock_period = sc_core::SC_ZERO_TIME; });
  expect_refusal("max_outstanding", [](auto& params) { params.max_outstanding = 0; });
  expect_refusal("max_backlog", [](auto& params) { params.max_backlog = 0; });
  expect_refusal("max_stall_cycles", [](auto& params) { params.max_stall_cycles = 0; });
  expect_refusal("from 0 to 15, found 16", [](auto& params) { params.fabric.receivers[16] = {}; });
  expect_refusal("expected a rate", [](auto& params) { params.fabric.receivers[1].rate = 0; });
  expect_refusal("max_packet_flits", [](auto& params) { params.max_packet_flits = 1; });
  expect_refusal("flit_bytes", [](auto& params) { params.fabric.router.flit_bytes = 0; });
  expect_refusal("no routing", [](auto& params) { params.fabric.routing = nullptr; });
  expect_refusal("at least 2 VCs", [](auto& params) { params.fabric.router.vcs = 1; });
  expect_refusal("classes that do not list their VCs",
                 [](auto& params) { params.fabric.router.classes = {{.name = "all", .vcs = kEveryVc}}; });
  expect_refusal("needs interleaved injection",
                 [](auto& params) { params.fabric.router.injection = Injection::by_packet; });
  expect_refusal("needs queueing: combined",
                 [](auto& params) { params.fabric.router.output_fifo_flits = 4; });
  expect_refusal("at least 2 flits", [](auto& params) {
    params.fabric.router.switching = Switching::virtual_cut_through;
    params.fabric.router.buffer_flits = 1;
  });
}

TEST(Tlm, TheManualQuotesTheExample) {
  const auto text_of = [](const char* path) {
    return (std::ostringstream() << std::ifstream(source_path(path)).rdbuf()).str();
  };
  const std::string example = text_of("examples/platform/main.cpp");
  EXPECT_THAT(text_of("docs/integration.md"),
              HasSubstr("```cpp\n" + example.substr(example.find("int sc_main")) + "```"));
}

}  // namespace
}  // namespace flitwave::tlm_test
