#include "flitwave/hw/terminal/sender.hpp"

#include <array>

namespace flitwave {
namespace {
constexpr Port kOnlyPort = 0;
}  // namespace

Sender::Sender(TerminalId terminal, LinkSendIf& link, FabricContext& context)
    : context_(context),
      link_(link),
      terminal_(terminal),
      input_(context.routing->topology().injection(terminal)),
      credits_(std::array{context.params.buffer_behind(context.routing->topology().terminal_delay(terminal))},
               context.params),
      lanes_(context.params.vc_sets) {
  link.attach_sender(*this, input_.port);
  reset();
}

bool Sender::cycle(TerminalClient& client) {
  bool busy = false;
  context_.guard(input_.router, [&] {
    const auto after = [&](unsigned set) { return set + 1 == lanes_.size() ? 0 : set + 1; };
    for (unsigned tried = 0, set = first_lane_; tried < lanes_.size(); ++tried, set = after(set)) {
      Lane& lane = lanes_[set];
      if (!lane.busy && !load(lane, static_cast<VcSet>(set), client)) continue;
      busy = true;
      if (send_flit(lane, static_cast<VcSet>(set), client)) {
        first_lane_ = after(set);
        return;
      }
    }
  });
  return busy;
}

bool Sender::load(Lane& lane, VcSet set, TerminalClient& client) {
  const std::optional<Message> message = client.next_message(terminal_, set, context_.wires.now());
  if (!message) return false;
  const Address destination = context_.routing->topology().ejection(message->destination);
  lane = {.busy = true, .vc = lane.vc, .sent = 0, .packet = context_.packets.add(*message, destination)};
  if (context_.routing->traits().intermediates == Intermediates::always)
    context_.packets[lane.packet].header.intermediate = client.intermediate_of(*message);
  return true;
}

bool Sender::acquire_vc(Lane& lane, VcSet set, FlitCount flits) {
  const FlitCount needed = context_.params.moves_whole_packets() ? flits : 1;
  const unsigned first = (lane.vc + 1U) % kMaxVcs;
  const VcMask free = context_.vc_map.vcs_of(set) & credits_.free_vcs(kOnlyPort);
  for (VcMask in_turn = std::rotr(free, static_cast<int>(first)); in_turn != 0; in_turn &= in_turn - 1) {
    const auto vc = static_cast<Vc>((first + lowest_bit(in_turn)) % kMaxVcs);
    if (credits_.room(kOnlyPort, vc) < needed) continue;
    credits_.acquire(kOnlyPort, vc, 0);
    if (needed > 1) credits_.promise(kOnlyPort, vc, needed);
    lane.vc = vc;
    return true;
  }
  return false;
}

bool Sender::send_flit(Lane& lane, VcSet set, TerminalClient& client) {
  Packet& packet = context_.packets[lane.packet];
  const FlitCount flits = packet.message.flits;
  if (lane.sent == 0 ? !acquire_vc(lane, set, flits) : !credits_.can_send(kOnlyPort, lane.vc)) return false;

  const Flit flit{lane.packet, static_cast<std::uint16_t>(lane.sent), lane.vc, flit_kind(lane.sent, flits)};
  if (flit.head()) packet.injected = context_.wires.now();
  credits_.send(kOnlyPort, lane.vc, flit.tail());
  link_.send(flit);
  lane.busy = ++lane.sent < flits;
  client.flit_injected(packet, flit, context_.wires.now());
  return true;
}

void Sender::receive_credit(Port /*port*/, Vc vc) {
  if (!credits_.receive(kOnlyPort, vc))
    context_.on_fault({Check::credit_overflow, input_, context_.wires.now()});
}

void Sender::reset() {
  credits_.reset();
  first_lane_ = 0;
  std::ranges::fill(lanes_, Lane{.vc = kMaxVcs - 1});
}

}  // namespace flitwave
