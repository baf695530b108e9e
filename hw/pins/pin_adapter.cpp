#include "flitwave/hw/pins/pin_adapter.hpp"

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "flitwave/hw/link/process.hpp"
#include "flitwave/hw/pins/shared_pin_state.hpp"
#include "flitwave/hw/terminal/arrival.hpp"
#include "flitwave/models/core/parameter_error.hpp"

namespace flitwave {
namespace {

struct Violation : std::runtime_error {
  Violation(std::string_view failed, const std::string& cause) : runtime_error(cause), check(failed) {}
  std::string_view check;
};

template <class... Values>
void demand(bool holds, std::string_view check, fmt::format_string<Values...> cause, Values&&... values) {
  if (!holds) throw Violation(check, fmt::format(cause, std::forward<Values>(values)...));
}

std::shared_ptr<SharedPinState> claim_terminal(Fabric& fabric, TerminalId terminal) {
  const TerminalId terminals = fabric.topology().terminals();
  if (terminal >= terminals) {
    throw ParameterError("terminal",
                         fmt::format("expected a terminal from 0 to {}, found {}", terminals - 1, terminal));
  }
  if (!fabric.config().router.traits().keeps_flit_order)
    throw ParameterError("switching", "pins carry whole packets in order, which deflection switches do not");
  if (fabric.params().receive_rate(terminal) < 1) {
    throw ParameterError(
        "receivers",
        fmt::format("terminal {} has a receive rate or a slow link, but behind a pin adapter the "
                    "RTL sets the pace, by keeping credits",
                    terminal));
  }
  auto shared = SharedPinState::of(fabric);
  if (!shared->claim(terminal))
    throw ParameterError("terminal", fmt::format("terminal {} already has a pin adapter", terminal));
  return shared;
}

}  // namespace

PinAdapter::PinAdapter(const sc_core::sc_module_name& name, Fabric& fabric, TerminalId terminal)
    : sc_module(name),
      fabric_(fabric),
      terminal_(terminal),
      shared_(claim_terminal(fabric, terminal)),
      depth_(fabric.params().injection_link(terminal).depth) {
  FLITWAVE_HAS_PROCESS(PinAdapter);
  SC_METHOD(sample);
  sensitive << clk_i.pos();
  dont_initialize();
  SC_METHOD(drive_soon);
  sensitive << clk_i.neg();
  dont_initialize();
  SC_METHOD(drive);
  sensitive << outputs_due_;
  dont_initialize();
}

// After every constructor, so that it does not matter whether Terminals was built first.
void PinAdapter::before_end_of_elaboration() {
  fabric_.injection(terminal_).attach_sender(*this, fabric_.topology().injection(terminal_).port);
  fabric_.ejection(terminal_).attach_receiver(*this, fabric_.topology().ejection(terminal_).port);
}

void PinAdapter::receive_flit(Port /*port*/, Flit flit) {
  try {
    const Message& message = check_and_count_flit(fabric_, terminal_, state_.rx_mid_packet, flit).message;
    state_.arrival = Arrival{flit, message, shared_->data(flit, message)};
    ++state_.lanes[flit.vc].rx_unreturned;
    if (flit.tail()) fabric_.packets().remove(flit.packet);
  } catch (const CheckError& failure) {
    const Address at = fabric_.topology().ejection(terminal_);
    fabric_.workspace().on_failed_check({failure.check, at, fabric_.now()});
  }
}

void PinAdapter::receive_credit(Port /*port*/, Vc vc) {
  Lane& lane = state_.lanes[vc];
  if (lane.tx_unreturned == lane.tx_credits_due)
    return halt("pin_shared", "something else sent a flit from this terminal");
  ++lane.tx_credits_due;
  state_.tx_credits_due |= bit(vc);
}

void PinAdapter::sample() {
  if (rst_i.read()) {
    state_ = {};
    return;
  }
  state_.arrival.reset();
  for_each_bit(state_.tx_credits_due, [&](unsigned vc) {  // the RTL samples these at this edge
    --state_.lanes[vc].tx_unreturned;
    if (--state_.lanes[vc].tx_credits_due == 0) state_.tx_credits_due &= ~bit(vc);
  });
  if (state_.halted) return;
  try {
    return_credits();
    if (tx_i.valid.read()) send_flit();
  } catch (const Violation& violation) {
    halt(violation.check, violation.what());
  } catch (const CheckError& failure) {
    halt(check_name(failure.check), failure.what());
  }
}

void PinAdapter::return_credits() {
  for_each_bit(rx_credit_i.read(), [&](unsigned vc) {
    FlitCount& unreturned = state_.lanes[vc].rx_unreturned;
    demand(unreturned > 0, "pin_credit_overflow", "a credit came back for VC {}, which holds no flit", vc);
    --unreturned;
    fabric_.ejection(terminal_).return_credit(static_cast<Vc>(vc));
  });
}

void PinAdapter::send_flit() {
  const std::uint32_t vc = tx_i.vc.read();
  const unsigned vcs = fabric_.config().router.vcs;
  demand(vc < vcs, "pin_vc", "expected a VC from 0 to {}, found {}", vcs - 1, vc);
  Lane& lane = state_.lanes[vc];
  demand(lane.tx_unreturned < depth_, "pin_credit_underflow", "a flit was sent on VC {} without a credit",
         vc);

  const bool head = lane.length == 0;
  const std::uint32_t found = tx_i.kind.read();
  if (head) {
    demand((found & 1U) != 0, "pin_framing", "expected a head on VC {}, found kind {}", vc, found);
    check_header();
  }
  const FlitCount length = head ? tx_i.length.read() : lane.length;
  const FlitKind kind = flit_kind(lane.sent, length);
  demand(found == static_cast<unsigned>(kind), "pin_framing",
         "expected kind {} for flit {} of {} on VC {}, found {}", static_cast<unsigned>(kind), lane.sent + 1,
         length, vc, found);
  if (head) begin_packet(lane);

  const Flit flit{lane.packet, static_cast<std::uint16_t>(lane.sent), static_cast<Vc>(vc), kind};
  shared_->store(flit, tx_i.data.read());
  fabric_.injection(terminal_).send(flit);
  ++lane.tx_unreturned;
  if (++lane.sent == length) lane.sent = lane.length = 0;
}

void PinAdapter::check_header() const {
  const Topology& topology = fabric_.topology();
  const TerminalId destination = tx_i.destination.read();
  demand(destination < topology.terminals(), "pin_destination",
         "expected a destination from 0 to {}, found {}", topology.terminals() - 1, destination);
  demand(fabric_.link(topology.ejection(destination)).has_receiver(), "pin_destination",
         "nothing is attached to terminal {}", destination);
  demand(tx_i.source.read() == terminal_, "pin_source", "expected source {}, found {}", terminal_,
         tx_i.source.read());

  const RouterParams& router = fabric_.config().router;
  const FlitCount longest = router.moves_whole_packets() ? router.longest_packet : kMaxFlits;
  const FlitCount length = tx_i.length.read();
  demand(length >= 1 && length <= longest, "pin_length", "expected a length from 1 to {}, found {}", longest,
         length);
}

void PinAdapter::begin_packet(Lane& lane) {
  const Message message{.id = state_.packets_sent++ * fabric_.topology().terminals() + terminal_,
                        .created = fabric_.now(),
                        .source = terminal_,
                        .destination = tx_i.destination.read(),
                        .flits = tx_i.length.read(),
                        .tag = tx_i.tag.read(),
                        .context = tx_i.data.read()};
  PacketPool& packets = fabric_.packets();
  lane.packet = packets.add(message, fabric_.topology().ejection(message.destination),
                            fabric_.config().vc_map.set_of(tx_i.vc.read()));
  lane.length = message.flits;
  packets[lane.packet].injected = message.created;
}

// A user may have told the kernel to carry on after errors, so the inputs are ignored until reset.
void PinAdapter::halt(std::string_view check, const std::string& cause) {
  if (std::exchange(state_.halted, true)) return;
  const std::string text =
      fmt::format("{}: {}, at {} (terminal {}) in cycle {}", check, cause, name(), terminal_, fabric_.now());
  SC_REPORT_ERROR("flitwave/pins", text.c_str());
}

void PinAdapter::drive() {
  tx_credit_o.write(state_.tx_credits_due);
  rx_o.valid.write(state_.arrival.has_value());
  if (!state_.arrival) return;
  const auto& [flit, message, data] = *state_.arrival;
  rx_o.kind.write(static_cast<std::uint32_t>(flit.kind));
  rx_o.vc.write(flit.vc);
  rx_o.destination.write(message.destination);
  rx_o.source.write(message.source);
  rx_o.length.write(message.flits);
  rx_o.tag.write(message.tag);
  rx_o.data.write(data);
}

}  // namespace flitwave
