#include "flitwave/hw/terminal/sender.hpp"

#include <array>

namespace flitwave {
namespace {
constexpr Port kOnlyPort = 0;
}  // namespace

Sender::Sender(TerminalId terminal, Fabric& fabric)
    : fabric_(fabric),
      link_(fabric.injection(terminal)),
      terminal_(terminal),
      input_(fabric.topology().injection(terminal)),
      sets_(static_cast<VcSet>(fabric.config().router.vc_sets)),
      credits_(std::array{fabric.config().router.buffer_behind(fabric.topology().terminal_delay(terminal))},
               fabric.config().router),
      lanes_(fixed_array<Lane>(sets_)) {
  link_.attach_sender(*this, input_.port);
  reset();
}

void Sender::open_ports() { credits_.connect(kOnlyPort, link_.open_flit_ports(fabric_.config().router.vcs)); }

bool Sender::cycle(TerminalClient& client, Cycle now) {
  bool busy = false;
  VcSet set = first_lane_;
  do {
    Lane& lane = lanes_[set];
    const auto next = static_cast<VcSet>(set + 1 == sets_ ? 0 : set + 1);
    if (lane.busy() || load(lane, set, client, now)) {
      busy = true;
      if (send_flit(lane, set, client, now)) {
        first_lane_ = next;
        break;
      }
    }
    set = next;
  } while (set != first_lane_);
  return awake_ = busy;
}

bool Sender::load(Lane& lane, VcSet set, TerminalClient& client, Cycle now) {
  const std::optional<Message> message = client.next_message(terminal_, set, now);
  if (!message) return false;
  const Address destination = fabric_.topology().ejection(message->destination);
  lane = {.vc = lane.vc,
          .sent = 0,
          .flits = message->flits,
          .packet = fabric_.packets().add(*message, destination)};
  if (fabric_.config().routing->traits().intermediates == Intermediates::always)
    fabric_.packets()[lane.packet].header.intermediate = client.intermediate_of(*message);
  return true;
}

bool Sender::start_packet(Lane& lane, VcSet set, Cycle now) {
  const FlitCount flits = lane.flits;
  const FlitCount needed = fabric_.config().router.moves_whole_packets() ? flits : 1;
  const unsigned first = (lane.vc + 1U) % kMaxVcs;
  const VcMask free = fabric_.config().vc_map.vcs_of(set) & credits_.free_vcs(kOnlyPort);
  for (VcMask in_turn = std::rotr(free, static_cast<int>(first)); in_turn != 0; in_turn &= in_turn - 1) {
    const auto vc = static_cast<Vc>((first + lowest_bit(in_turn)) % kMaxVcs);
    if (credits_.room(kOnlyPort, vc) < needed) continue;
    lane.downstream = &credits_.acquire(kOnlyPort, vc);
    if (needed > 1) credits_.reserve(kOnlyPort, vc, needed);
    lane.vc = vc;
    fabric_.packets()[lane.packet].injected = now;
    return true;
  }
  return false;
}

inline bool Sender::send_flit(Lane& lane, VcSet set, TerminalClient& client, Cycle now) {
  if (lane.sent == 0 ? !start_packet(lane, set, now) : !credits_.can_send(kOnlyPort, lane.vc)) return false;
  const Flit flit{lane.packet, static_cast<std::uint16_t>(lane.sent), lane.vc,
                  flit_kind(lane.sent, lane.flits)};
  credits_.spend(kOnlyPort, lane.vc, *lane.downstream, ++lane.sent == lane.flits);
  link_.claim_cycle();
  lane.downstream->send(flit, flit.vc);
  client.flit_injected(fabric_.packets()[lane.packet], flit, now);
  return true;
}

void Sender::receive_credit(Port /*port*/, Vc vc) {
  if (!credits_.receive(kOnlyPort, vc))
    fabric_.workspace().on_failed_check({Check::credit_overflow, input_, fabric_.now()});
}

void Sender::reset() {
  credits_.reset();
  first_lane_ = 0;
  awake_ = false;
  std::fill_n(lanes_.get(), sets_, Lane{.vc = kMaxVcs - 1});
}

}  // namespace flitwave
