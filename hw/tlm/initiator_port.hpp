// Faces one initiator: admits its requests while it has room for their responses, and hands those back.
#pragma once

#include <deque>

#include "flitwave/hw/tlm/address_map.hpp"
#include "flitwave/hw/tlm/target_port.hpp"

namespace flitwave::bridge {

class InitiatorPort final : public tlm::tlm_fw_transport_if<> {
 public:
  InitiatorPort(TerminalId terminal, unsigned max_outstanding, TrafficClassId traffic_class,
                const AddressMap& map, std::deque<TargetPort>& targets, Carrier& carrier, Agenda& agenda)
      : terminal_(terminal),
        room_(max_outstanding),
        traffic_class_(traffic_class),
        map_(map),
        targets_(targets),
        carrier_(carrier),
        agenda_(agenda) {}

  void attach(sc_core::sc_port_b<tlm::tlm_bw_transport_if<>>& socket) { socket_ = &socket; }

  tlm::tlm_sync_enum nb_transport_fw(Payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void b_transport(Payload& payload, sc_core::sc_time& delay) override;
  unsigned transport_dbg(Payload& payload) override;
  bool get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& dmi) override;

 private:
  const AddressRegion* decode(std::uint64_t address, std::uint64_t bytes) const;
  TrafficClassId class_of(const Payload& payload) const;
  void begin(const TransactionPtr& transaction, const sc_core::sc_time& delay);
  void admit();
  void send_request(const TransactionPtr& transaction);
  void end_request(Transaction& transaction);
  void receive_response(const TransactionPtr& transaction);
  void begin_response();
  void end_response(const sc_core::sc_time& delay);
  void finish(Transaction& transaction);

  TerminalId terminal_;
  unsigned room_;  // for more transactions
  TrafficClassId traffic_class_;
  const AddressMap& map_;
  std::deque<TargetPort>& targets_;
  Carrier& carrier_;
  Agenda& agenda_;
  sc_core::sc_port_b<tlm::tlm_bw_transport_if<>>* socket_ = nullptr;

  std::list<TransactionPtr> waiting_;    // for room: one non-blocking request, and one per blocked thread
  std::list<TransactionPtr> responses_;  // the first is with the initiator if `responding_`
  bool request_open_ = false;
  bool responding_ = false;
  const Payload* awaits_end_resp_ = nullptr;
};

}  // namespace flitwave::bridge
