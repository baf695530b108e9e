#include "flitwave/hw/tlm/initiator_port.hpp"

namespace flitwave::bridge {
namespace {

/// A streaming burst returns to its first address after each width.
unsigned addressed_bytes(const Payload& payload) {
  const unsigned width = payload.get_streaming_width();
  return width == 0 ? payload.get_data_length() : std::min(width, payload.get_data_length());
}

}  // namespace

tlm::tlm_sync_enum InitiatorPort::nb_transport_fw(Payload& payload, tlm::tlm_phase& phase,
                                                  sc_core::sc_time& delay) {
  if (phase == tlm::BEGIN_REQ && !request_open_) {
    request_open_ = true;
    const auto transaction = std::make_shared<Transaction>(payload, terminal_, false);
    transaction->acquire();
    begin(transaction, delay);
  } else if (phase == tlm::END_RESP && awaits_end_resp_ == &payload) {
    end_response(delay);
    return tlm::TLM_COMPLETED;
  } else if (is_base_phase(phase)) {
    report_out_of_turn(*socket_, phase);
  }
  return tlm::TLM_ACCEPTED;
}

void InitiatorPort::b_transport(Payload& payload, sc_core::sc_time& delay) {
  const auto transaction = std::make_shared<Transaction>(payload, terminal_, true);
  begin(transaction, delay);
  while (!transaction->finished || transaction->lends_manager) sc_core::wait(transaction->progressed);
  delay = sc_core::SC_ZERO_TIME;
}

unsigned InitiatorPort::transport_dbg(Payload& payload) {
  const AddressRegion* region = decode(payload.get_address(), payload.get_data_length());
  if (region == nullptr) {
    payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    return 0;
  }
  translate_address(payload, *region);
  const unsigned bytes = targets_[region->terminal].debug(payload);
  payload.set_dmi_allowed(false);
  return bytes;
}

/// The refusal covers all addresses and both directions, so that the initiator need not ask again.
bool InitiatorPort::get_direct_mem_ptr(Payload& /*payload*/, tlm::tlm_dmi& dmi) {
  dmi.init();
  dmi.allow_read_write();
  return false;
}

const AddressRegion* InitiatorPort::decode(std::uint64_t address, std::uint64_t bytes) const {
  const AddressRegion* region = map_.find(address, bytes);
  return region != nullptr && targets_[region->terminal].bound() ? region : nullptr;
}

TrafficClassId InitiatorPort::class_of(const Payload& payload) const {
  const auto* const named = payload.get_extension<TrafficClassExtension>();
  try {
    if (named != nullptr) return carrier_.fabric().config().router.class_named(named->name);
  } catch (const ParameterError& error) {
    SC_REPORT_ERROR("flitwave/tlm", (std::string(error.what()) + ", at " + socket_->name()).c_str());
  }
  return traffic_class_;
}

void InitiatorPort::begin(const TransactionPtr& transaction, const sc_core::sc_time& delay) {
  transaction->region = decode(transaction->payload.get_address(), addressed_bytes(transaction->payload));
  transaction->traffic_class = class_of(transaction->payload);
  agenda_.post(delay, [this, transaction] {
    waiting_.push_back(transaction);
    admit();
  });
}

void InitiatorPort::admit() {
  for (; room_ > 0 && !waiting_.empty(); waiting_.pop_front()) {
    --room_;
    send_request(waiting_.front());
  }
}

void InitiatorPort::send_request(const TransactionPtr& transaction) {
  Payload& payload = transaction->payload;
  Action sent = [this, transaction] { end_request(*transaction); };
  Action answered = [this, transaction] { receive_response(transaction); };
  if (transaction->region == nullptr) {
    payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    agenda_.post(std::move(sent));
    agenda_.post(carrier_.period(), std::move(answered));
    return;
  }
  const TerminalId target = transaction->region->terminal;
  carrier_.send({terminal_, target, kRequests, transaction->traffic_class,
                 payload.is_write() ? payload.get_data_length() : 0, std::move(sent),
                 [this, target, transaction, answered] {
                   targets_[target].serve({transaction, answered});
                 }});
}

void InitiatorPort::end_request(Transaction& transaction) {
  if (transaction.blocking) return;
  request_open_ = false;
  tlm::tlm_phase phase = tlm::END_REQ;
  sc_core::sc_time delay;
  transaction.wants_response =
      (*socket_)->nb_transport_bw(transaction.payload, phase, delay) != tlm::TLM_COMPLETED;
}

void InitiatorPort::receive_response(const TransactionPtr& transaction) {
  transaction->payload.set_dmi_allowed(false);
  if (transaction->blocking || !transaction->wants_response) return finish(*transaction);
  responses_.push_back(transaction);
  begin_response();
}

void InitiatorPort::begin_response() {
  if (responding_ || responses_.empty()) return;
  responding_ = true;
  Payload& payload = responses_.front()->payload;
  awaits_end_resp_ = &payload;
  tlm::tlm_phase phase = tlm::BEGIN_RESP;
  sc_core::sc_time delay;
  const tlm::tlm_sync_enum status = (*socket_)->nb_transport_bw(payload, phase, delay);
  const bool ended = status == tlm::TLM_COMPLETED || (status == tlm::TLM_UPDATED && phase == tlm::END_RESP);
  if (ended && awaits_end_resp_ != nullptr) end_response(delay);
}

/// The payload is let go at once, for the initiator may reuse it. The socket stays busy for the delay.
void InitiatorPort::end_response(const sc_core::sc_time& delay) {
  awaits_end_resp_ = nullptr;
  responses_.front()->release();
  agenda_.post(delay, [this] {
    finish(*responses_.front());
    responses_.pop_front();
    responding_ = false;
    begin_response();
  });
}

void InitiatorPort::finish(Transaction& transaction) {
  transaction.release();
  transaction.finished = true;
  if (transaction.blocking) transaction.progressed.notify();
  ++room_;
  admit();
}

}  // namespace flitwave::bridge
