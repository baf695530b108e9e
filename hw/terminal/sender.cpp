#include "flitwave/hw/terminal/sender.hpp"

#include <array>

namespace flitwave {
namespace {
constexpr Port kOnlyPort = 0;
}  // namespace

Sender::Sender(TerminalId terminal, Link& link, FabricContext& context)
    : context_(context),
      link_(link),
      terminal_(terminal),
      input_(context.routing->topology().injection(terminal)),
      sets_(static_cast<VcSet>(context.params.vc_sets)),
      credits_(std::array{context.params.buffer_behind(context.routing->topology().terminal_delay(terminal))},
               context.params),
      lanes_(fixed_array<Lane>(sets_)) {
  link.attach_sender(*this, input_.port);
  reset();
}

void Sender::take_taps() {
  for (Vc vc = 0; OutputVc & each : credits_.output_vcs(kOnlyPort)) each.downstream = link_.flit_tap(vc++);
}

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
  const Address destination = context_.routing->topology().ejection(message->destination);
  lane = {.vc = lane.vc,
          .sent = 0,
          .flits = message->flits,
          .packet = context_.packets.add(*message, destination)};
  if (context_.routing->traits().intermediates == Intermediates::always)
    context_.packets[lane.packet].header.intermediate = client.intermediate_of(*message);
  return true;
}

bool Sender::start_packet(Lane& lane, VcSet set, Cycle now) {
  const FlitCount flits = lane.flits;
  const FlitCount needed = context_.params.moves_whole_packets() ? flits : 1;
  const unsigned first = (lane.vc + 1U) % kMaxVcs;
  const VcMask free = context_.vc_map.vcs_of(set) & credits_.free_vcs(kOnlyPort);
  for (VcMask in_turn = std::rotr(free, static_cast<int>(first)); in_turn != 0; in_turn &= in_turn - 1) {
    const auto vc = static_cast<Vc>((first + lowest_bit(in_turn)) % kMaxVcs);
    if (credits_.room(kOnlyPort, vc) < needed) continue;
    credits_.acquire(kOnlyPort, vc);
    if (needed > 1) credits_.promise(kOnlyPort, vc, needed);
    lane.vc = vc;
    context_.packets[lane.packet].injected = now;
    return true;
  }
  return false;
}

inline bool Sender::send_flit(Lane& lane, VcSet set, TerminalClient& client, Cycle now) {
  if (lane.sent == 0 ? !start_packet(lane, set, now) : !credits_.can_send(kOnlyPort, lane.vc)) return false;
  const Flit flit{lane.packet, static_cast<std::uint16_t>(lane.sent), lane.vc,
                  flit_kind(lane.sent, lane.flits)};
  OutputVc& to = credits_.output_vc(kOnlyPort, lane.vc);
  credits_.send(kOnlyPort, lane.vc, to, ++lane.sent == lane.flits);
  link_.claim_cycle();
  to.downstream.post(flit, flit.vc);
  client.flit_injected(context_.packets[lane.packet], flit, now);
  return true;
}

void Sender::receive_credit(Port /*port*/, Vc vc) {
  if (!credits_.receive(kOnlyPort, vc))
    context_.on_fault({Check::credit_overflow, input_, context_.wires.now()});
}

void Sender::reset() {
  credits_.reset();
  first_lane_ = 0;
  awake_ = false;
  std::fill_n(lanes_.get(), sets_, Lane{.vc = kMaxVcs - 1});
}

}  // namespace flitwave
