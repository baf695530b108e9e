// Carries transfers of any length between terminals, in order, over a fabric that it clocks only when busy.
//
// A terminal puts transfers back in order after it has taken their flits, so a transfer that waits for an
// earlier one holds nothing in the fabric.
#pragma once

#include <list>
#include <map>
#include <tuple>
#include <unordered_map>

#include "flitwave/hw/terminal/terminals.hpp"
#include "flitwave/hw/tlm/agenda.hpp"
#include "flitwave/hw/tlm/push_back.hpp"

namespace flitwave::bridge {

struct Transfer {
  TerminalId source = 0;
  TerminalId destination = 0;
  VcSet set = kRequests;  // within its class
  TrafficClassId traffic_class = 0;
  std::uint64_t bytes = 0;
  Action sent;       // its last flit has left
  Action delivered;  // it has all arrived, as have the earlier ones of its source, destination, set and class
};

class Carrier final : public sc_core::sc_module, private TerminalClient {
 public:
  /// The router's longest_packet must be at least 2, and each bounded target one of the fabric's receivers.
  Carrier(const sc_core::sc_module_name& name, const InterconnectParams& params, Agenda& agenda);

  const Fabric& fabric() const { return fabric_; }
  const sc_core::sc_time& period() const { return period_; }

  /// The transfer starts at the first clock edge after now, so the order of processes never matters.
  void send(Transfer transfer);

  /// Likewise takes effect at the first clock edge after the present time.
  void set_backlog(TerminalId target, Backlog backlog);

 private:
  struct Progress {
    Transfer transfer;
    Cycle start;
    std::uint64_t data_flits_left;  // not yet in a packet
    std::uint64_t packets_to_send;
    std::uint64_t packets_to_arrive;
  };
  using Flow = std::tuple<TerminalId, TerminalId, VcSet, TrafficClassId>;
  static Flow flow_of(const Transfer& each) {
    return {each.source, each.destination, each.set, each.traffic_class};
  }

  void flit_delivered(const Packet& packet, bool tail, Cycle now) override;
  void begin_sending(Cycle now) override;
  std::optional<Message> next_message(TerminalId terminal, VcSet set, Cycle now) override;
  void flit_injected(const Packet& packet, Flit flit, Cycle now) override;

  void drive_clock();
  void schedule_edge();
  bool update_push_back(Cycle now);
  std::vector<PendingRequest> pending_requests() const;
  Cycle present_cycle() const { return sc_core::sc_time_stamp().value() / period_.value(); }
  FlitCount data_flits_per_packet() const { return fabric_.config().router.longest_packet - 1; }
  std::list<Progress*>& stream(TerminalId terminal, VcSet set) {
    return streams_[terminal * fabric_.config().router.all_vc_sets() + set];
  }

  Agenda& agenda_;
  sc_core::sc_time period_;
  sc_core::sc_signal<bool> clock_{"clock"};
  sc_core::sc_signal<bool> reset_{"reset", true};
  sc_core::sc_event edge_;
  Fabric fabric_;
  Terminals terminals_;
  PushBack push_back_;
  Cycle last_motion_ = 0;

  std::map<Flow, std::list<Progress>> flows_;          // every transfer under way, oldest first
  std::list<Progress*> starting_;                      // those that wait for their first edge
  std::vector<std::list<Progress*>> streams_;          // those with packets still to be made
  std::unordered_map<PacketId, Progress*> in_fabric_;  // the transfer of each packet
  PacketId next_packet_ = 0;
};

}  // namespace flitwave::bridge
