#include "flitwave/hw/terminal/sender.hpp"

#include <array>

#include <fmt/format.h>

#include "flitwave/models/core/parameter_error.hpp"

namespace flitwave {
namespace {
constexpr Port kOnlyPort = 0;
}  // namespace

Sender::Sender(TerminalId terminal, Fabric& fabric)
    : fabric_(fabric),
      link_(fabric.injection(terminal)),
      terminal_(terminal),
      input_(fabric.topology().injection(terminal)),
      terminals_(fabric.topology().terminals()),
      sets_(static_cast<VcSet>(fabric.config().router.vc_sets)),
      credits_(std::array{fabric.config().router.buffer_depth(fabric.topology().terminal_delay(terminal))},
               fabric.config().router),
      streams_(fixed_array<Stream>(sets_)) {
  if (fabric.config().router.moves_whole_packets()) longest_packet_ = credits_.room(kOnlyPort, 0);
  link_.attach_sender(*this, input_.port);
  reset();
}

void Sender::open_ports() { credits_.connect(kOnlyPort, link_.open_flit_ports(fabric_.config().router.vcs)); }

bool Sender::cycle(TerminalClient& client, Cycle now) {
  bool busy = false;
  VcSet set = first_set_;
  do {
    Stream& stream = streams_[set];
    const auto next = static_cast<VcSet>(set + 1 == sets_ ? 0 : set + 1);
    if (stream.busy() || load(stream, set, client, now)) {
      busy = true;
      if (send_flit(stream, set, client, now)) {
        first_set_ = next;
        break;
      }
    }
    set = next;
  } while (set != first_set_);
  return awake_ = busy;
}

bool Sender::load(Stream& stream, VcSet set, TerminalClient& client, Cycle now) {
  const std::optional<Message> message = client.next_message(terminal_, set, now);
  if (!message) return false;
  if (message->destination >= terminals_ || message->flits < 1 || message->flits > longest_packet_)
      [[unlikely]] {
    refuse(*message);
  }
  const Address destination = fabric_.topology().ejection(message->destination);
  stream = {.vc = stream.vc,
            .sent = 0,
            .flits = message->flits,
            .packet = fabric_.packets().add(*message, destination)};
  if (fabric_.config().routing->traits().intermediates == Intermediates::always)
    fabric_.packets()[stream.packet].header.intermediate = client.intermediate_of(*message);
  return true;
}

void Sender::refuse(const Message& message) const {
  throw ParameterError(
      "message", fmt::format("expected a destination from 0 to {} and a length from 1 to {} flits, but "
                             "terminal {} was given {} and {}",
                             terminals_ - 1, longest_packet_, terminal_, message.destination, message.flits));
}

bool Sender::start_packet(Stream& stream, VcSet set, Cycle now) {
  const FlitCount flits = stream.flits;
  const FlitCount needed = fabric_.config().router.moves_whole_packets() ? flits : 1;
  const unsigned first = (stream.vc + 1U) % kMaxVcs;
  const VcMask free = fabric_.config().vc_map.vcs_of(set) & credits_.free_vcs(kOnlyPort);
  for (VcMask in_turn = std::rotr(free, static_cast<int>(first)); in_turn != 0; in_turn &= in_turn - 1) {
    const auto vc = static_cast<Vc>((first + lowest_bit(in_turn)) % kMaxVcs);
    if (credits_.room(kOnlyPort, vc) < needed) continue;
    stream.downstream = &credits_.acquire(kOnlyPort, vc);
    if (needed > 1) credits_.reserve(kOnlyPort, vc, needed);
    stream.vc = vc;
    fabric_.packets()[stream.packet].injected = now;
    return true;
  }
  return false;
}

inline bool Sender::send_flit(Stream& stream, VcSet set, TerminalClient& client, Cycle now) {
  if (stream.sent == 0 ? !start_packet(stream, set, now) : !credits_.can_send(kOnlyPort, stream.vc))
    return false;
  const Flit flit{stream.packet, static_cast<std::uint16_t>(stream.sent), stream.vc,
                  flit_kind(stream.sent, stream.flits)};
  credits_.spend(kOnlyPort, stream.vc, *stream.downstream, ++stream.sent == stream.flits);
  link_.claim_cycle();
  stream.downstream->send(flit, flit.vc);
  client.flit_injected(fabric_.packets()[stream.packet], flit, now);
  return true;
}

void Sender::receive_credit(Port /*port*/, Vc vc) {
  if (!credits_.receive(kOnlyPort, vc))
    fabric_.workspace().on_failed_check({Check::credit_overflow, input_, fabric_.now()});
}

void Sender::reset() {
  credits_.reset();
  first_set_ = 0;
  awake_ = false;
  std::fill_n(streams_.get(), sets_, Stream{.vc = kMaxVcs - 1});
}

}  // namespace flitwave
