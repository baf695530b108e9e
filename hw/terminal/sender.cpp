#include "flitwave/hw/terminal/sender.hpp"

#include <array>
#include <tuple>

#include <fmt/format.h>

#include "flitwave/models/core/parameter_error.hpp"

namespace flitwave {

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
    longest_packet_ = std::min(
        credits_.room(kOnlyPort, 0),
        router.has_output_queues() && !router.output_fifo_flits ? router.output_buffer_depth() : kMaxFlits);
  const double rate = fabric.params().rates.terminals;
  if (rate < 1 || !router.classes.empty() || router.injection == Injection::by_packet) {
    // Classes that list their VCs take plain turns, as they do in a switch.
    const ClassArbiter classes(router.classes, router.classes_list_vcs() ? 0 : ClassArbiter::kMostOwed);
    scheduler_ = std::make_unique<Scheduler>(
        Scheduler{Pacer(rate), classes, std::vector<VcSet>(router.class_count())});
  }
  link_.attach_sender(*this, input_.port);
  reset();
}

void Sender::connect() { credits_.connect(kOnlyPort, link_.flit_port()); }

bool Sender::cycle(TerminalClient& client, Cycle now) {
  return awake_ = scheduler_ ? schedule(client, now) : offer_flit(0, turn_, client, now) != Offer::nothing;
}

[[gnu::noinline]] bool Sender::schedule(TerminalClient& client, Cycle now) {
  auto& [pacer, classes, turns, chosen] = *scheduler_;
  if (!pacer.ready(now)) return true;
  const RouterParams& router = fabric_.config().router;
  if (router.injection == Injection::by_packet) return send_by_packet(client, now);
  bool busy = false;
  for (TrafficClassMask left = classes.all(); left != 0;) {
    const TrafficClassId due = class_to_try(left);
    left &= ~bit(due);
    const Offer offer = offer_flit(due * sets_, turns[due], client, now);
    busy |= offer != Offer::nothing;
    if (offer != Offer::sent) continue;
    classes.serve(due);
    pacer.send(now);
    if (router.hold_switch && router.classes_list_vcs()) {
      const auto set = static_cast<VcSet>(due * sets_ + (turns[due] + sets_ - 1) % sets_);  // which just sent
      chosen = streams_[set].busy() ? std::optional(set) : std::nullopt;
    }
    break;
  }
  return busy;
}

/// A packet that holds the link yields only to a more urgent class, or while it cannot send.
TrafficClassId Sender::class_to_try(TrafficClassMask left) const {
  const TrafficClassId due = scheduler_->classes.pick(left);
  if (!scheduler_->chosen) return due;
  const auto holder = static_cast<TrafficClassId>(*scheduler_->chosen / sets_);
  const std::vector<TrafficClass>& classes = fabric_.config().router.classes;
  return (left & bit(holder)) != 0 && classes[holder].priority == classes[due].priority ? holder : due;
}

bool Sender::send_by_packet(TerminalClient& client, Cycle now) {
  std::optional<VcSet>& chosen = scheduler_->chosen;
  if (!chosen && !choose_packet(client, now)) return false;
  if (!chosen || !send_flit(streams_[*chosen], *chosen, client, now)) return true;
  scheduler_->pacer.send(now);
  if (!streams_[*chosen].busy()) chosen.reset();
  return true;
}

/// Replies go first, then the more urgent, then the oldest. The choice is made before the cycle's arrivals
/// are answered, so a reply waits for at least a cycle. Returns whether any packet is waiting.
bool Sender::choose_packet(TerminalClient& client, Cycle now) {
  const RouterParams& router = fabric_.config().router;
  bool waiting = false;
  std::tuple<bool, unsigned, Cycle> best;
  for (unsigned index = 0; index < router.all_vc_sets(); ++index) {
    const auto set = static_cast<VcSet>(index);
    if (!streams_[set].busy() && !load(streams_[set], set, client, now)) continue;
    waiting = true;
    const Cycle created = fabric_.packets()[streams_[set].next.packet].message.created;
    const bool is_request = set % sets_ == 0;
    if (!is_request && created >= now) continue;
    const std::tuple order(is_request, router.classes.empty() ? 0 : router.rank_of(set), created);
    if (scheduler_->chosen && order >= best) continue;
    scheduler_->chosen = set;
    best = order;
  }
  return waiting;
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
  stream = {
      {fabric_.packets().add(*message, destination, set), 0, stream.next.vc, flit_kind(0, message->flits)},
      message->flits};
  if (fabric_.config().routing->traits().intermediates == Intermediates::always)
    fabric_.packets()[stream.next.packet].header.intermediate = client.intermediate_of(*message);
  return true;
}

void Sender::refuse(const Message& message) const {
  throw ParameterError(
      "message", fmt::format("expected a destination from 0 to {} and a length from 1 to {} flits, but "
                             "terminal {} was given {} and {}",
                             terminals_ - 1, longest_packet_, terminal_, message.destination, message.flits));
}

bool Sender::start_packet(Stream& stream, VcSet set, Cycle now) {
  const FlitCount needed = fabric_.config().router.moves_whole_packets() ? stream.flits_left : 1;
  const unsigned first = (stream.next.vc + 1U) % kMaxVcs;
  const VcMask free = fabric_.config().vc_map.vcs_of(set) & credits_.free_vcs(kOnlyPort);
  for (VcMask in_turn = std::rotr(free, static_cast<int>(first)); in_turn != 0; in_turn &= in_turn - 1) {
    const auto vc = static_cast<Vc>((first + lowest_bit(in_turn)) % kMaxVcs);
    if (credits_.room(kOnlyPort, vc) < needed) continue;
    credits_.acquire(kOnlyPort, vc);
    if (needed > 1) credits_.reserve(kOnlyPort, vc, needed);
    stream.next.vc = vc;
    fabric_.packets()[stream.next.packet].injected = now;
    return true;
  }
  return false;
}

inline bool Sender::send_flit(Stream& stream, VcSet set, TerminalClient& client, Cycle now) {
  if (stream.next.head() ? !start_packet(stream, set, now) : !credits_.can_send(kOnlyPort, stream.next.vc))
    return false;
  const Flit flit = stream.next;
  ++stream.next.index;
  stream.next.kind = --stream.flits_left == 1 ? FlitKind::tail : FlitKind::body;
  credits_.spend(kOnlyPort, flit.vc, flit.tail());
  link_.claim_cycle();
  credits_.downstream(kOnlyPort).send(flit, flit.vc);
  client.flit_injected(fabric_.packets()[flit.packet], flit, now);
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
  // The last VC counts as the previous one, so that the first packet tries VC 0.
  std::fill_n(streams_.get(), fabric_.config().router.all_vc_sets(), Stream{.next = {.vc = kMaxVcs - 1}});
  if (!scheduler_) return;
  scheduler_->pacer.reset();
  scheduler_->classes.reset();
  std::ranges::fill(scheduler_->turns, 0);
  scheduler_->chosen.reset();
}

}  // namespace flitwave
