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
      credits_(std::array{fabric.params().injection_link(terminal).depth}, fabric.config().router),
      streams_(fixed_array<Stream>(fabric.config().router.all_vc_sets())) {
  const RouterParams& router = fabric.config().router;
  if (router.moves_whole_packets())
    longest_packet_ = std::min(credits_.room(kOnlyPort, 0),
                               router.has_output_queues() ? router.output_buffer_depth() : kMaxFlits);
  if (const double rate = fabric.params().rates.terminals; rate < 1 || !router.classes.empty()) {
    scheduler_ = std::make_unique<Scheduler>(
        Scheduler{Pacer(rate), ClassArbiter(router.classes), std::vector<VcSet>(router.class_count())});
  }
  link_.attach_sender(*this, input_.port);
  reset();
}

void Sender::open_ports() { credits_.connect(kOnlyPort, link_.open_flit_ports(fabric_.config().router.vcs)); }

bool Sender::cycle(TerminalClient& client, Cycle now) {
  return awake_ = scheduler_ ? schedule(client, now) : offer_flit(0, turn_, client, now) != Offer::nothing;
}

[[gnu::noinline]] bool Sender::schedule(TerminalClient& client, Cycle now) {
  auto& [pacer, classes, turns] = *scheduler_;
  if (!pacer.ready(now)) return true;
  bool busy = false;
  for (TrafficClassMask left = classes.all(); left != 0;) {
    const TrafficClassId due = classes.pick(left);
    left &= ~bit(due);
    const Offer offer = offer_flit(due * sets_, turns[due], client, now);
    busy |= offer != Offer::nothing;
    if (offer != Offer::sent) continue;
    classes.serve(due);
    pacer.send(now);
    break;
  }
  return busy;
}

Sender::Offer Sender::offer_flit(VcSet base, VcSet& turn, TerminalClient& client, Cycle now) {
  Offer offer = Offer::nothing;
  VcSet tried = turn;
  do {
    const auto set = static_cast<VcSet>(base + tried);
    Stream& stream = streams_[set];
    tried = static_cast<VcSet>(tried + 1 == sets_ ? 0 : tried + 1);
    if (!stream.busy() && !load(stream, set, client, now)) continue;
    offer = Offer::blocked;
    if (!send_flit(stream, set, client, now)) continue;
    turn = tried;
    return Offer::sent;
  } while (tried != turn);
  return offer;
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
  turn_ = 0;
  awake_ = false;
  std::fill_n(streams_.get(), fabric_.config().router.all_vc_sets(), Stream{.vc = kMaxVcs - 1});
  if (!scheduler_) return;
  scheduler_->pacer.reset();
  scheduler_->classes.reset();
  std::ranges::fill(scheduler_->turns, 0);
}

}  // namespace flitwave
