#include <deque>
#include <map>
#include <optional>
#include <random>

#include <Vecho_endpoint.h>
#include <gmock/gmock.h>

#include "flitwave/hw/pins/pin_adapter.hpp"
#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/topology/mesh.hpp"
#include "hw/fabric_rig.hpp"

namespace flitwave::pins_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// A line of three routers: the test drives the first terminal's pins, and the Verilog has the last.
constexpr TerminalId kHost = 0;
constexpr TerminalId kBuiltIn = 1;
constexpr TerminalId kEcho = 2;
constexpr FlitCount kCredits = 8;

constexpr Cycle latency(Cycle routers, Cycle flits) { return 5 * routers + flits + 1; }

FabricParams line_of_three() {
  const auto line = std::make_shared<Mesh>(GridParams{.dimensions = {{.size = 3}}});
  return {.routing = make_minimal_routing(line, {}), .router = {.vcs = 2, .buffer_flits = kCredits}};
}

template <class Value>
using Signal = sc_core::sc_signal<Value>;

struct PinFlit {
  std::uint32_t kind = 3, vc = 0, destination = kEcho, source = kHost, length = 1, tag = 0;
  std::uint64_t data = 0;
  bool operator==(const PinFlit&) const = default;
};

template <class Pins>
void bind_flit(Pins& pins, FlitPins<Signal>& wires) {
  pins.valid(wires.valid);
  pins.kind(wires.kind);
  pins.vc(wires.vc);
  pins.destination(wires.destination);
  pins.source(wires.source);
  pins.length(wires.length);
  pins.tag(wires.tag);
  pins.data(wires.data);
}

/// An adapter with a signal on each pin.
struct WiredAdapter {
  WiredAdapter(const std::string& name, Fabric& fabric, TerminalId terminal)
      : adapter(name.c_str(), fabric, terminal), tx(name + "_tx"), rx(name + "_rx") {
    adapter.clk_i(fabric.clk_i);
    adapter.rst_i(fabric.rst_i);
    bind_flit(adapter.tx_i, tx);
    bind_flit(adapter.rx_o, rx);
    adapter.tx_credit_o(tx_credit);
    adapter.rx_credit_i(rx_credit);
  }

  void put(const PinFlit& flit) {
    tx.valid = true;
    tx.kind = flit.kind;
    tx.vc = flit.vc;
    tx.destination = flit.destination;
    tx.source = flit.source;
    tx.length = flit.length;
    tx.tag = flit.tag;
    tx.data = flit.data;
  }

  PinFlit get() const { return {rx.kind, rx.vc, rx.destination, rx.source, rx.length, rx.tag, rx.data}; }

  PinAdapter adapter;
  FlitPins<Signal> tx, rx;
  Signal<std::uint64_t> tx_credit, rx_credit;
};

struct Echo : WiredAdapter {
  explicit Echo(Fabric& fabric) : WiredAdapter("echo", fabric, kEcho) {
    rtl.clk(fabric.clk_i);
    rtl.rst(fabric.rst_i);
    rtl.stall(stall);
    rtl.rx_valid(rx.valid), rtl.tx_valid(tx.valid);
    rtl.rx_kind(rx.kind), rtl.tx_kind(tx.kind);
    rtl.rx_vc(rx.vc), rtl.tx_vc(tx.vc);
    rtl.rx_destination(rx.destination), rtl.tx_destination(tx.destination);
    rtl.rx_source(rx.source), rtl.tx_source(tx.source);
    rtl.rx_length(rx.length), rtl.tx_length(tx.length);
    rtl.rx_tag(rx.tag), rtl.tx_tag(tx.tag);
    rtl.rx_data(rx.data), rtl.tx_data(tx.data);
    rtl.rx_credit(rx_credit), rtl.tx_credit(tx_credit);
  }

  Vecho_endpoint rtl{"rtl"};
  Signal<bool> stall;
};

class Pins : public testing::Test {
 protected:
  /// Queues a packet at the host, and notes the echo that it should bring.
  void send(FlitCount length, std::uint32_t vc, std::uint32_t tag) {
    for (FlitCount index = 0; index < length; ++index) {
      const auto kind = static_cast<std::uint32_t>(flit_kind(index, length));
      const std::uint64_t data = random();
      waiting.push_back({kind, vc, kEcho, kHost, length, tag, data});
      expected[tag].push_back({kind, 0, kHost, kEcho, length, tag, data + 1});
    }
  }

  /// Plays the host by the rules, a rising edge at a time.
  void run(Cycle cycles) {
    for (; cycles > 0; --cycles) {
      host->tx.valid = false;
      for_each_bit(host->tx_credit, [&](unsigned vc) {
        ++credits.at(vc);
        credit_returns.push_back(rig.fabric.now());
      });
      if (!waiting.empty() && credits.at(waiting.front().vc) > 0) {
        --credits.at(waiting.front().vc);
        host->put(waiting.front());
        waiting.pop_front();
      }
      if (host->rx.valid) receive(host->get());
      host->rx_credit = host_stalls || owed.empty() ? 0 : bit(owed.front());
      if (!host_stalls && !owed.empty()) owed.pop_front();
      reached_echo += echo->rx.valid ? 1 : 0;
      rig.run(1);
    }
  }

  void receive(PinFlit flit) {
    owed.push_back(std::exchange(flit.vc, 0));  // the fabric chooses the VC
    received[flit.tag].push_back(flit);
    arrivals.push_back(rig.fabric.now());
  }

  /// The error that these flits and credits bring on, after a reset.
  std::string error_from(const std::vector<PinFlit>& flits, std::uint64_t rx_credit = 0) {
    sc_core::sc_report_handler::set_handler([](const sc_core::sc_report& report, const sc_core::sc_actions&) {
      errors().emplace_back(report.get_msg());
    });
    errors().clear();
    rig.reset();
    host->rx_credit = rx_credit;
    for (const PinFlit& flit : flits) {
      host->put(flit);
      rig.run(1);
    }
    EXPECT_LE(errors().size(), 1U);
    return errors().empty() ? "" : errors().front();
  }

  static std::vector<std::string>& errors() {
    static std::vector<std::string> reported;
    return reported;
  }

  std::optional<WiredAdapter> host;
  std::optional<Echo> echo;
  FabricRig rig{line_of_three(), [this](Fabric& fabric) {
                  host.emplace("host", fabric, kHost);
                  echo.emplace(fabric);
                }};
  void TearDown() override {
    echo.reset();
    host.reset();
  }

  std::mt19937_64 random{1};
  std::deque<PinFlit> waiting;
  std::array<FlitCount, 2> credits{kCredits, kCredits};
  std::deque<std::uint32_t> owed;
  bool host_stalls = false;
  FlitCount reached_echo = 0;
  std::map<std::uint32_t, std::vector<PinFlit>> expected, received;  // by tag
  std::vector<Cycle> arrivals, credit_returns;
};

TEST_F(Pins, AddNoCycleToTheTimingContract) {
  send(3, 1, 0xfeedbeef);
  run(60);
  const Cycle head_back = latency(3, 1) + 1 + latency(3, 1);
  EXPECT_THAT(arrivals, ElementsAre(head_back, head_back + 1, head_back + 2));
  EXPECT_THAT(credit_returns, ElementsAre(6, 7, 8));  // send, wire, RC, VA; then SA and the wire back
  EXPECT_EQ(received, expected);
  EXPECT_TRUE(rig.fabric.idle());
}

TEST_F(Pins, TalkToBuiltInTerminals) {
  rig.send(kBuiltIn, kEcho, 4);
  run(60);
  EXPECT_THAT(rig.deliveries, ElementsAre(FabricRig::Delivery{kEcho, latency(2, 1) + 1 + latency(2, 4)}));
}

TEST_F(Pins, StalledRtlFillsEveryBufferAndThenDrainsAtFullRate) {
  constexpr FlitCount kLength = 50;
  echo->stall = true;
  send(kLength, 0, 7);
  run(100);
  EXPECT_EQ(reached_echo, echo->adapter.rx_buffer_flits());
  EXPECT_EQ(kLength - waiting.size(), 4 * host->adapter.tx_credits());  // three routers and the endpoint

  echo->stall = false;  // registered in cycle 100
  run(100);
  EXPECT_EQ(received, expected);
  ASSERT_EQ(arrivals.size(), kLength);
  EXPECT_EQ(arrivals.front(), 101 + latency(3, 1));
  EXPECT_EQ(arrivals.back(), 101 + latency(3, kLength));
}

TEST_F(Pins, CarryEveryWordUnderRandomBackPressure) {
  for (std::uint32_t tag = 0; tag < 200; ++tag) send(1 + random() % 6, random() % 2, tag);
  for (int spell = 0; spell < 100; ++spell) {
    echo->stall = random() % 3 == 0;
    host_stalls = random() % 2 == 0;
    run(static_cast<Cycle>(random() % 80));
  }
  echo->stall = host_stalls = false;
  run(1500);
  EXPECT_EQ(received, expected);
  EXPECT_TRUE(rig.fabric.idle());
}

TEST_F(Pins, NameEachBreachOfTheProtocolAndRecoverOnReset) {
  const PinFlit head{.kind = 1, .length = 3};
  const PinFlit body{.kind = 0};
  const PinFlit tail{.kind = 2};
  EXPECT_EQ(error_from({{}, {.vc = 2}, {.vc = 3}}),
            "pin_vc: expected a VC from 0 to 1, found 2, at host (terminal 0) in cycle 1");
  EXPECT_THAT(error_from({{.vc = ~0U}}), StartsWith("pin_vc"));
  EXPECT_THAT(error_from({{.destination = 3}}), StartsWith("pin_destination"));
  EXPECT_THAT(error_from({{.source = kEcho}}), StartsWith("pin_source"));
  EXPECT_THAT(error_from({{.length = 0}}), StartsWith("pin_length"));
  EXPECT_THAT(error_from({{.kind = 1, .length = kMaxFlits + 1}}), StartsWith("pin_length"));
  for (const std::vector<PinFlit>& flits : std::vector<std::vector<PinFlit>>{{body},
                                                                             {tail},
                                                                             {{.kind = 7}},
                                                                             {{.kind = 1}},
                                                                             {{.length = 2}},
                                                                             {head, head},
                                                                             {head, tail},
                                                                             {head, body, body}})
    EXPECT_THAT(error_from(flits), StartsWith("pin_framing"));
  EXPECT_THAT(error_from({{}}, bit(0)), StartsWith("pin_credit_overflow"));
  EXPECT_THAT(error_from({{}}, bit(63)), StartsWith("pin_credit_overflow"));
  EXPECT_THAT(error_from(std::vector<PinFlit>(4 * kCredits)), StartsWith("pin_credit_underflow"));
  EXPECT_EQ(error_from({head, {.vc = 1}, body, tail}), "");
}

TEST_F(Pins, RefuseASecondSenderOnTheirTerminal) {
  rig.send(kHost, kBuiltIn, 1);
  EXPECT_THAT([&] { run(20); }, testing::ThrowsMessage<sc_core::sc_report>(HasSubstr("pin_shared")));
}

TEST(PinsAlone, ReturnEveryCreditThoughASpeedUpFreesSeveralAtOnce) {
  FabricParams params = line_of_three();
  params.router.queueing = Queueing::combined;
  params.router.speedup = 3;
  params.router.pipeline.route = 12;
  std::optional<WiredAdapter> host;
  FabricRig rig(params, [&](Fabric& fabric) { host.emplace("host", fabric, kHost); });
  FlitCount credits = 0;
  for (FlitCount cycle = 0; cycle < 40; ++cycle) {
    host->tx.valid = false;
    // Flits pile up while their head is routed, and the core then moves three in a cycle.
    if (cycle < kCredits)
      host->put({.kind = static_cast<std::uint32_t>(flit_kind(cycle, kCredits)),
                 .destination = kBuiltIn,
                 .length = kCredits});
    credits += host->tx_credit.read();
    rig.run(1);
  }
  EXPECT_EQ(credits, kCredits);
  EXPECT_EQ(rig.deliveries.size(), 1);
  host.reset();
}

TEST(PinsAlone, TakeAReceiversBufferButRefuseItsRate) {
  FabricParams params = line_of_three();
  params.receivers = {{0, {.buffer_flits = 21}}, {1, {.rate = 0.5}}};
  Fabric fabric("fabric", params);
  EXPECT_EQ(PinAdapter("deep", fabric, 0).rx_buffer_flits(), 21 + params.router.shared_flits);
  EXPECT_THAT([&] { PinAdapter("slow", fabric, 1); },
              testing::ThrowsMessage<ParameterError>(HasSubstr("terminal 1 has a receive rate")));
}

TEST(PinsAlone, RefuseTerminalsThatAreMissingTakenOrOpen) {
  sc_core::sc_clock clock("clock", 2, sc_core::SC_NS);
  Signal<bool> reset;
  Fabric fabric("fabric", line_of_three());
  fabric.clk_i(clock);
  fabric.rst_i(reset);
  WiredAdapter host("host", fabric, kHost);
  EXPECT_THROW(PinAdapter("missing", fabric, 3), ParameterError);
  EXPECT_THROW(PinAdapter("taken", fabric, kHost), ParameterError);
  host.put({});
  EXPECT_THAT([&] { sc_core::sc_start(50 * clock.period()); },
              testing::ThrowsMessage<sc_core::sc_report>(HasSubstr("nothing is attached to terminal 2")));
}

}  // namespace
}  // namespace flitwave::pins_test
