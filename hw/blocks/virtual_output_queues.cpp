#include "flitwave/hw/blocks/virtual_output_queues.hpp"

#include "flitwave/hw/core/check.hpp"

namespace flitwave {

VirtualOutputQueues::VirtualOutputQueues(std::span<const FlitCount> depths, unsigned vcs,
                                         FlitCount shared_flits)
    : vcs_(depths.size() * vcs), shared_{shared_flits, static_cast<std::uint16_t>(vcs)} {
  for (const FlitCount depth : depths) ports_.push_back({.depth = depth});
}

bool VirtualOutputQueues::admit(Port port, Vc vc, Cycle now) {
  PortState& input = ports_[port];
  const auto flits_in = [&](Vc each) { return flits(index_of(port, each)); };
  if (!shared_.has_room(vc, input.depth, input.held.flits(), flits_in)) return false;
  input.held.add(now);
  ++vcs_[index_of(port, vc)].flits;
  ++flits_;
  return true;
}

VirtualOutputQueues::Entry& VirtualOutputQueues::push_head(const Crossing& route, const Flit& head,
                                                           const Entry& packet) {
  require(!vcs_[route.index].mid_packet, Check::packet_framing, route.input);
  vcs_[route.index].latest_output = route.output;
  Queue* queue = find(route.input, route.vc, route.output);
  if (queue == nullptr) {
    PortState& input = ports_[route.input];
    if (input.in_use == input.queues.size()) input.queues.emplace_back();
    queue = &input.queues[input.in_use++];
    queue->crossing = route;
  }
  queue->packets.push(packet);
  return count_arrival(*queue, head);
}

VirtualOutputQueues::Entry& VirtualOutputQueues::push_body(Port port, const Flit& flit) {
  require(vcs_[index_of(port, flit.vc)].mid_packet, Check::packet_framing, port);
  return count_arrival(queue(port, flit.vc, latest_output(port, flit.vc)), flit);
}

VirtualOutputQueues::Entry& VirtualOutputQueues::count_arrival(Queue& queue, const Flit& flit) {
  Entry& packet = queue.packets.back();
  require(flit.packet == packet.packet && flit.index == packet.arrived &&
              flit.kind == flit_kind(packet.arrived, packet.length),
          Check::packet_framing, queue.crossing.input);
  ++packet.arrived;
  ++queue.flits;
  vcs_[queue.crossing.index].mid_packet = !flit.tail();
  return packet;
}

VirtualOutputQueues::Queue* VirtualOutputQueues::find(Port port, Vc vc, Port output) {
  for (Queue& each : std::span(ports_[port].queues).first(ports_[port].in_use)) {
    if (each.crossing.output == output && each.crossing.vc == vc) return &each;
  }
  return nullptr;
}

void VirtualOutputQueues::pop(Queue& queue, Cycle now) {
  PortState& input = ports_[queue.crossing.input];
  input.upstream.send(queue.crossing.vc);
  input.held.remove(now);
  --vcs_[queue.crossing.index].flits;
  --flits_;
  --queue.flits;
  if (Entry& packet = queue.packets.front(); ++packet.sent < packet.length) return;
  queue.packets.pop();
  queue.output_vc.reset();
  if (queue.packets.empty()) std::swap(queue, input.queues[--input.in_use]);
}

void VirtualOutputQueues::clear_counters(Cycle now) {
  for (PortState& input : ports_) input.held.clear(now);
}

void VirtualOutputQueues::reset() {
  for (PortState& input : ports_) input = {.depth = input.depth, .upstream = input.upstream};
  std::ranges::fill(vcs_, VcBuffer{});
  flits_ = 0;
}

}  // namespace flitwave
