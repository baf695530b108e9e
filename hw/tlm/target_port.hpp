// Faces one target: offers it requests in order of arrival, and sends its responses back.
#pragma once

#include <list>
#include <unordered_map>

#include "flitwave/hw/tlm/carrier.hpp"
#include "flitwave/hw/tlm/thread_pool.hpp"
#include "flitwave/hw/tlm/transaction.hpp"

namespace flitwave::bridge {

class TargetPort final : public tlm::tlm_bw_transport_if<> {
 public:
  struct Job {
    TransactionPtr transaction;
    Action answered;  // the response has reached the initiator's terminal
  };

  TargetPort(TerminalId terminal, Carrier& carrier, Agenda& agenda)
      : terminal_(terminal), carrier_(carrier), agenda_(agenda) {}

  void attach(sc_core::sc_port_b<tlm::tlm_fw_transport_if<>>& socket) { socket_ = &socket; }
  bool bound() const { return socket_->size() > 0; }

  void serve(Job job);
  unsigned debug(Payload& payload) { return (*socket_)->transport_dbg(payload); }

  tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;

  /// No pointer is ever granted, so there is none to take back.
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}

 private:
  void offer_next();
  void call_blocking(const Job& job);
  void call_non_blocking(const Job& job);
  void take_phase(Payload& payload, const tlm::tlm_phase& phase, const sc_core::sc_time& delay);
  void end_request(const Payload& payload, const sc_core::sc_time& delay);
  void respond(Job job, const sc_core::sc_time& delay, bool needs_end_resp);
  void report_backlog();

  TerminalId terminal_;
  Carrier& carrier_;
  Agenda& agenda_;
  sc_core::sc_port_b<tlm::tlm_fw_transport_if<>>* socket_ = nullptr;
  ThreadPool threads_;

  std::list<Job> arrived_;
  std::unordered_map<const Payload*, Job> unanswered_;  // those offered with BEGIN_REQ
  const Payload* open_request_ = nullptr;
  bool offering_ = false;  // until the annotated time at which the open request ends

  std::unordered_map<TerminalId, unsigned> calls_;  // blocking calls in the target, by initiator
  std::size_t extra_calls_ = 0;                     // those beyond each initiator's first
};

}  // namespace flitwave::bridge
