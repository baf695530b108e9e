// The sending half of a terminal: cuts messages into flits and injects one a cycle, against credits.
//
// It sends one packet at a time in each VC set, on the next VC in rotation that is free and has a credit.
// The sets take turns flit by flit, so that a blocked request never holds up a reply. A message that is
// created in cycle t can have its head sent in t.
#pragma once

#include <optional>
#include <vector>

#include "flitwave/hw/link/link.hpp"
#include "flitwave/hw/router/context.hpp"
#include "flitwave/hw/terminal/terminal_client.hpp"

namespace flitwave {

class Sender final : public CreditReceiver {
 public:
  Sender(TerminalId terminal, LinkSendIf& link, FabricContext& context);

  /// Returns false once it has nothing left to send.
  bool cycle(TerminalClient& client);
  void reset();

 private:
  struct Lane {
    bool busy = false;
    Vc vc = 0;  // of the packet under way, or else of the one before
    FlitCount sent = 0;
    PacketSlot packet = 0;
  };

  bool load(Lane& lane, VcSet set, TerminalClient& client);
  bool acquire_vc(Lane& lane, VcSet set, FlitCount flits);
  bool send_flit(Lane& lane, VcSet set, TerminalClient& client);
  void receive_credit(Port port, Vc vc) override;

  FabricContext& context_;
  LinkSendIf& link_;
  TerminalId terminal_;
  Address input_;
  unsigned first_lane_ = 0;
  CreditCounters credits_;
  std::vector<Lane> lanes_;  // one per VC set
};

}  // namespace flitwave
