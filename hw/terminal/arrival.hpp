#pragma once

#include "flitwave/hw/fabric/fabric.hpp"

namespace flitwave {

/// Checks that a flit reaches its terminal once, in order and well framed, and counts it as received.
/// `mid_packet` is the terminal's own record of the VCs that are between a head and its tail.
inline const Packet& check_and_count_flit(Fabric& fabric, TerminalId terminal, VcMask& mid_packet,
                                          const Flit& flit) {
  require(flit.vc < fabric.config().router.vcs, Check::buffer_overflow, 0);
  require(fabric.packets().holds(flit.packet), Check::flit_once, 0);
  Packet& packet = fabric.packets()[flit.packet];
  require(packet.message.destination == terminal, Check::flit_destination, 0);
  const FlitCount received = packet.message.flits - packet.awaited;
  require(flit.index >= received, Check::flit_once, 0);
  require(flit.index == received, Check::flit_order, 0);
  const bool begun = (mid_packet & bit(flit.vc)) != 0;
  require(flit.head() != begun && flit.kind == flit_kind(flit.index, packet.message.flits),
          Check::packet_framing, 0);
  mid_packet ^= VcMask{flit.head() != flit.tail()} << flit.vc;

  --packet.awaited;
  return packet;
}

}  // namespace flitwave
