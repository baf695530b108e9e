// Slow targets back up into the fabric, and no platform deadlocks because of it.
#include <gmock/gmock.h>

#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/topology/mesh.hpp"
#include "hw/tlm_models.hpp"
#include "support/simulate.hpp"

namespace flitwave::tlm_test::push_back {
namespace {

using Serve = std::function<void(Payload&)>;

constexpr std::uint64_t kRegionBytes = 0x10000;
constexpr unsigned kPacketBytes = 256;  // with its header, the longest packet
constexpr unsigned kEndless = ~0U;

class Target final : public sc_core::sc_module {
 public:
  Target(const sc_core::sc_module_name& name, Serve serve) : sc_module(name), serve_(std::move(serve)) {
    socket.register_b_transport(this, &Target::transport);
  }

  tlm_utils::simple_target_socket<Target> socket{"socket"};

 private:
  void transport(Payload& payload, sc_time& /*delay*/) {
    serve_(payload);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  Serve serve_;
};

class Writer final : public sc_core::sc_module {
 public:
  explicit Writer(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_nb_transport_bw(this, &Writer::backward);
  }

  void write(TerminalId to, unsigned bytes) {
    Access access(tlm::TLM_WRITE_COMMAND, to * kRegionBytes, Bytes(bytes));
    sc_time delay;
    socket->b_transport(access, delay);
    done += access.is_response_ok() ? 1 : 0;
  }

  /// Each thread makes so many blocking calls.
  void start_threads(unsigned threads, TerminalId to, unsigned count, unsigned bytes = kPacketBytes) {
    for (unsigned thread = 0; thread < threads; ++thread) {
      sc_core::sc_spawn([this, to, count, bytes] {
        for (unsigned call = 0; call < count; ++call) write(to, bytes);
      });
    }
  }

  /// Begins each non-blocking write as soon as the one before has left.
  void start_stream(TerminalId to, unsigned count, unsigned bytes = kPacketBytes) {
    sc_core::sc_spawn([this, to, count, bytes] {
      for (; sent < count; ++sent) {
        tlm::tlm_phase phase = tlm::BEGIN_REQ;
        sc_time delay;
        Access& access = accesses_.emplace_back(tlm::TLM_WRITE_COMMAND, to * kRegionBytes, Bytes(bytes));
        socket->nb_transport_fw(access, phase, delay);
        wait(request_ended_);
      }
    });
  }

  tlm_utils::simple_initiator_socket<Writer> socket{"socket"};
  unsigned sent = 0;
  unsigned done = 0;
  unsigned streamed = 0;  // of those done

 private:
  tlm::tlm_sync_enum backward(Payload& payload, tlm::tlm_phase& phase, sc_time& /*delay*/) {
    if (phase == tlm::END_REQ) {
      request_ended_.notify();
      return tlm::TLM_ACCEPTED;
    }
    done += payload.is_response_ok() ? 1 : 0;
    ++streamed;
    return tlm::TLM_COMPLETED;
  }

  std::deque<Access> accesses_;
  sc_core::sc_event request_ended_;
};

/// A mesh with a region for every terminal.
InterconnectParams mesh_bus(const GridParams& grid) {
  InterconnectParams params{.clock_period = nanoseconds(1)};
  params.fabric.routing = make_minimal_routing(std::make_shared<Mesh>(grid), {});
  for (TerminalId id = 0; id < params.fabric.routing->topology().terminals(); ++id)
    params.address_map.push_back({id * kRegionBytes, kRegionBytes, id, true, TargetStyle::blocking});
  return params;
}

InterconnectParams row_of_four() { return mesh_bus({.dimensions = {{4}}}); }

/// Every terminal has an initiator, and a target that takes no time unless `serve` says otherwise.
struct MeshPlatform {
  explicit MeshPlatform(const InterconnectParams& params) : bus("bus", params) {
    sc_core::sc_report_handler::set_actions("flitwave/tlm", sc_core::SC_WARNING, sc_core::SC_DO_NOTHING);
    for (TerminalId id = 0; id < bus.terminals(); ++id) {
      serve.emplace_back([](Payload&) {});
      writers.emplace_back(sc_core::sc_gen_unique_name("writer")).socket.bind(bus.target_socket[id]);
      targets.emplace_back(sc_core::sc_gen_unique_name("target"),
                           [this, id](Payload& each) { serve[id](each); });
      bus.initiator_socket[id].bind(targets.back().socket);
    }
  }

  /// The target serves one request at a time.
  void slow_down(TerminalId id, double service_ns) {
    serve[id] = [service_ns, free_at = sc_time()](Payload&) mutable {
      free_at = std::max(free_at, sc_core::sc_time_stamp()) + nanoseconds(service_ns);
      sc_core::wait(free_at - sc_core::sc_time_stamp());
    };
  }

  void stall(TerminalId id) {
    serve[id] = [this](Payload&) { sc_core::wait(released); };
  }

  /// The target at `id` finishes a request only when the initiator at `by` has written it on to `to`.
  void forward(TerminalId id, TerminalId by, TerminalId to) {
    serve[id] = [this, by, to](Payload& payload) { writers[by].write(to, payload.get_data_length()); };
  }

  Interconnect<> bus;
  std::vector<Serve> serve;
  std::deque<Writer> writers;
  std::deque<Target> targets;
  sc_core::sc_event released;
};

int warnings() { return sc_core::sc_report_handler::get_count("flitwave/tlm", sc_core::SC_WARNING); }

/// Fourteen initiators keep 16 writes each under way to terminal 15 of a 4x4 mesh. Returns how many writes a
/// bystander completes meanwhile, from 12 to 14, over links that the others use too.
unsigned bystander_writes(double service_ns, bool blocking, bool pushes_back) {
  return in_child([=] {
    InterconnectParams params = mesh_bus({.dimensions = {{4}, {4}}});
    params.address_map[15].pushes_back = pushes_back;
    MeshPlatform platform(params);
    platform.slow_down(15, service_ns);
    for (TerminalId id = 0; id < 15; ++id) {
      Writer& writer = platform.writers[id];
      if (id != 12) blocking ? writer.start_threads(16, 15, kEndless) : writer.start_stream(15, kEndless);
    }
    sc_core::sc_start(nanoseconds(5000));
    platform.writers[12].start_threads(1, 14, kEndless, 4);
    sc_core::sc_start(nanoseconds(20'000));
    return Json(platform.writers[12].done);
  });
}

TEST(TlmPushBack, ASlowerMemorySlowsAnInitiatorThatSharesItsLinks) {
  for (const bool blocking : {false, true}) {
    SCOPED_TRACE(blocking);
    const unsigned beside_fast = bystander_writes(1, blocking, true);
    const unsigned beside_slow = bystander_writes(50, blocking, true);
    EXPECT_LT(beside_slow, beside_fast);
    EXPECT_LT(bystander_writes(200, blocking, true), beside_slow);
    // An unbounded terminal takes all 224 requests off the links, which then speeds the bystander up.
    EXPECT_GT(bystander_writes(200, blocking, false), 2 * beside_fast);
  }
}

TEST(TlmPushBack, AStalledTargetTakesItsBacklogAndTheBuffersOnTheWayAndStopsTheClock) {
  InterconnectParams params = row_of_four();
  params.max_outstanding = 100;
  params.max_backlog = 3;
  params.fabric.router.vcs = 2;
  MeshPlatform platform(params);
  platform.stall(1);
  platform.writers[0].start_stream(1, 50, 16);
  sc_core::sc_start();
  constexpr unsigned kBuffers = 3;  // of two routers and the terminal, each for 8 flits
  EXPECT_EQ(platform.writers[0].sent, params.max_backlog + kBuffers * 8 / 2);
  EXPECT_LT(sc_core::sc_time_stamp(), nanoseconds(200));

  sc_core::sc_start(nanoseconds(1e9));
  platform.slow_down(1, 30);
  platform.released.notify(sc_core::SC_ZERO_TIME);
  sc_core::sc_start();
  EXPECT_EQ(platform.writers[0].done, 50);
  EXPECT_EQ(warnings(), 0);
}

TEST(TlmPushBack, ASlowTargetIsNeverStarvedEvenByPayloadsLongerThanEveryBuffer) {
  constexpr unsigned kEach = 10;
  constexpr double kService = 2000;
  InterconnectParams params = row_of_four();
  params.max_backlog = 2;
  MeshPlatform platform(params);
  platform.slow_down(3, kService);
  for (const TerminalId id : {0, 1, 2}) platform.writers[id].start_stream(3, kEach, 4096);
  sc_core::sc_start();
  for (const TerminalId id : {0, 1, 2}) EXPECT_EQ(platform.writers[id].done, kEach);
  EXPECT_LT(sc_core::sc_time_stamp(), nanoseconds((3 * kEach + 1) * kService));
}

TEST(TlmPushBack, ResponsesPassTheBlockedRequestsOnTheirLinksAndAtTheirTerminal) {
  InterconnectParams params = row_of_four();
  params.fabric.router.shared_flits = 4;
  MeshPlatform platform(params);
  platform.stall(3);
  platform.writers[0].start_stream(3, kEndless);
  platform.writers[1].start_stream(3, kEndless);
  sc_core::sc_start();
  const unsigned sent = platform.writers[0].sent + platform.writers[1].sent;
  EXPECT_LT(sent, 2 * params.max_outstanding);
  platform.writers[3].start_threads(1, 0, 20);
  sc_core::sc_start();
  EXPECT_EQ(platform.writers[3].done, 20);
  EXPECT_EQ(platform.writers[0].sent + platform.writers[1].sent, sent);
}

TEST(TlmPushBack, BridgesThatBlockEachOthersWayDoNotDeadlock) {
  // The backlog of each bridge fills the link by which the other forwards.
  MeshPlatform platform(row_of_four());
  platform.forward(1, 1, 3);
  platform.forward(2, 2, 0);
  platform.writers[0].start_stream(2, 40);
  platform.writers[3].start_stream(1, 40);
  sc_core::sc_start();
  for (const Writer& writer : platform.writers) EXPECT_EQ(writer.done, 40);
  EXPECT_EQ(warnings(), 0);
}

/// Every terminal writes to one that is later in a random order, and its target is slow or forwards likewise.
/// Returns the writes that never finish.
unsigned unfinished_among_random_bridges(unsigned seed) {
  constexpr unsigned kEach = 20;
  std::mt19937 random(seed);
  InterconnectParams params = mesh_bus({.dimensions = {{3}, {3}}});
  if (seed % 2 == 0)
    params.fabric.routing =
        make_valiant_routing(std::make_shared<Mesh>(GridParams{.dimensions = {{3}, {3}}}), {});
  if (seed % 3 == 0) params.fabric.router.switching = Switching::virtual_cut_through;
  params.max_backlog = 1 + random() % 4;
  MeshPlatform platform(params);
  std::vector<TerminalId> order;
  for (TerminalId id = 0; id < 9; ++id) order.insert(order.begin() + random() % (id + 1), id);
  for (unsigned place = 0; place < 8; ++place) {
    const TerminalId id = order[place];
    const auto later = [&] { return order[place + 1 + random() % (8 - place)]; };
    random() % 3 == 0 ? platform.slow_down(id, 100) : platform.forward(id, id, later());
    platform.writers[id].start_stream(later(), kEach, 1 + random() % 600);
  }
  sc_core::sc_start();
  unsigned unfinished = 0;
  for (unsigned place = 0; place < 8; ++place) unfinished += kEach - platform.writers[order[place]].streamed;
  return unfinished;
}

TEST(TlmPushBack, RandomChainsOfBridgesFinishWithNoLongStall) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const Json outcome = in_child([=] { return Json{unfinished_among_random_bridges(seed), warnings()}; });
    EXPECT_EQ(outcome, Json({0, 0})) << seed;
  }
}

/// The target at 3 forwards from terminal 1 to 2, over a link that its own backlog fills.
void run_split_bridge(MeshPlatform& platform) {
  platform.forward(3, 1, 2);
  platform.writers[0].start_stream(3, 40);
  sc_core::sc_start(nanoseconds(30'000));
  EXPECT_EQ(platform.writers[0].done, 40);
}

TEST(TlmPushBack, ATargetThatWaitsForAnotherTerminalIsFreedWithAWarning) {
  InterconnectParams params = row_of_four();
  params.max_stall_cycles = 5000;
  MeshPlatform platform(params);
  run_split_bridge(platform);
  EXPECT_EQ(warnings(), 1);
}

TEST(TlmPushBack, ATargetIsFreedThoughTheFabricNeverStandsStill) {
  InterconnectParams params = row_of_four();
  params.max_stall_cycles = 5000;
  MeshPlatform platform(params);
  platform.writers[2].start_stream(1, kEndless);
  run_split_bridge(platform);
  EXPECT_EQ(warnings(), 1);
}

TEST(TlmPushBack, ABridgeThatDoesNotPushBackNeedsNoFreeing) {
  InterconnectParams params = row_of_four();
  params.address_map[3].pushes_back = false;
  MeshPlatform platform(params);
  run_split_bridge(platform);
  EXPECT_EQ(warnings(), 0);
}

/// Returns the warnings that it takes for all the threads to be in the target at once.
int meet_in_a_target(unsigned initiators, unsigned threads_each) {
  return in_child([=] {
    MeshPlatform platform(mesh_bus({.dimensions = {{4}, {4}}}));
    unsigned inside = 0;
    platform.serve[5] = [&](Payload&) {
      ++inside < initiators* threads_each ? sc_core::wait(platform.released) : platform.released.notify();
    };
    for (TerminalId id = 0; id < initiators; ++id) platform.writers[id].start_threads(threads_each, 5, 1);
    sc_core::sc_start();
    return Json(platform.writers[0].done == threads_each ? warnings() : -1);
  });
}

TEST(TlmPushBack, BlockingCallsCanStillMeetInATarget) {
  EXPECT_EQ(meet_in_a_target(16, 1), 0);
  EXPECT_EQ(meet_in_a_target(1, 9), 0);
  EXPECT_EQ(meet_in_a_target(1, 10), 1);
}

TEST(TlmPushBack, AReceiverSetsTheRateOfATargetsTerminal) {
  InterconnectParams params = row_of_four();
  params.fabric.receivers[1] = {.rate = 0.01};
  MeshPlatform platform(params);
  platform.writers[0].start_stream(1, 10);
  sc_core::sc_start();
  EXPECT_EQ(platform.writers[0].done, 10);
  EXPECT_NEAR(sc_core::sc_time_stamp() / params.clock_period, (10 * 17 - 1) / 0.01, 40);
}

}  // namespace
}  // namespace flitwave::tlm_test::push_back
