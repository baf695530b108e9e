// A TLM transaction in flight, as its InitiatorPort and its TargetPort share it.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "flitwave/hw/tlm/interconnect.hpp"

namespace flitwave::bridge {

using Payload = tlm::tlm_generic_payload;

/// A non-blocking target needs a payload with a memory manager. If a blocking call brings none, the
/// transaction lends itself as one.
struct Transaction final : tlm::tlm_mm_interface {
  Transaction(Payload& carried, TerminalId from, bool is_blocking)
      : payload(carried), source(from), blocking(is_blocking) {}

  bool blocks_at_target() const {
    return region->style == TargetStyle::as_initiator ? blocking : region->style == TargetStyle::blocking;
  }

  /// Takes at most one reference. A manager is lent only to a blocking call, which can wait to get it back.
  void acquire() {
    if (acquired || (!payload.has_mm() && !blocking)) return;
    if (!payload.has_mm()) {
      payload.set_mm(this);
      lends_manager = true;
    }
    payload.acquire();
    acquired = true;
  }

  void release() {
    if (std::exchange(acquired, false)) payload.release();
  }

  void free(Payload* /*freed*/) override {
    payload.reset();
    payload.set_mm(nullptr);
    lends_manager = false;
    progressed.notify(sc_core::SC_ZERO_TIME);
  }

  Payload& payload;
  TerminalId source;
  bool blocking;                          // as the initiator called
  const AddressRegion* region = nullptr;  // none if no target has the address
  TrafficClassId traffic_class = 0;
  bool acquired = false;
  bool lends_manager = false;
  bool wants_response = true;
  bool finished = false;
  sc_core::sc_event progressed;  // for a blocked initiator
};

using TransactionPtr = std::shared_ptr<Transaction>;

inline void translate_address(Payload& payload, const AddressRegion& region) {
  if (region.subtract_base) payload.set_address(payload.get_address() - region.base);
}

/// Phases outside the base protocol's four are ignorable.
inline bool is_base_phase(const tlm::tlm_phase& phase) {
  return phase == tlm::BEGIN_REQ || phase == tlm::END_REQ || phase == tlm::BEGIN_RESP ||
         phase == tlm::END_RESP;
}

inline void report_out_of_turn(const sc_core::sc_object& socket, const tlm::tlm_phase& phase) {
  const std::string text = std::string(phase.get_name()) + " breaks the base protocol, at " + socket.name();
  SC_REPORT_ERROR("flitwave/tlm", text.c_str());
}

}  // namespace flitwave::bridge
