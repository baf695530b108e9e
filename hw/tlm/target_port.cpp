#include "flitwave/hw/tlm/target_port.hpp"

namespace flitwave::bridge {

void TargetPort::serve(Job job) {
  arrived_.push_back(std::move(job));
  report_backlog();
  offer_next();
}

void TargetPort::offer_next() {
  if (offering_ || arrived_.empty()) return;
  const Job job = std::move(arrived_.front());
  arrived_.pop_front();
  Transaction& transaction = *job.transaction;
  offering_ = true;
  open_request_ = &transaction.payload;
  translate_address(transaction.payload, *transaction.region);
  if (!transaction.blocks_at_target()) return call_non_blocking(job);
  threads_.run([this, job] { call_blocking(job); });
}

/// Blocking initiators may be in the target together, as on a plain bus: one may be waiting there for
/// another. Non-blocking ones take turns, which keeps the order of their pipelined requests.
void TargetPort::call_blocking(const Job& job) {
  Payload& payload = job.transaction->payload;
  sc_core::sc_time delay;
  const TerminalId source = job.transaction->source;
  if (job.transaction->blocking) {
    if (++calls_[source] > 1) ++extra_calls_;
    end_request(payload, delay);
  }
  (*socket_)->b_transport(payload, delay);
  respond(job, delay, false);
  if (!job.transaction->blocking) return end_request(payload, delay);
  agenda_.post(delay, [this, source] {
    if (--calls_[source] > 0) --extra_calls_;
    report_backlog();
  });
}

void TargetPort::call_non_blocking(const Job& job) {
  Payload& payload = job.transaction->payload;
  job.transaction->acquire();
  unanswered_[&payload] = job;
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  sc_core::sc_time delay;
  const tlm::tlm_sync_enum status = (*socket_)->nb_transport_fw(payload, phase, delay);
  if (status == tlm::TLM_UPDATED) take_phase(payload, phase, delay);
  if (status == tlm::TLM_COMPLETED && unanswered_.erase(&payload) > 0) {
    respond(job, delay, false);
    end_request(payload, delay);
  }
}

tlm::tlm_sync_enum TargetPort::nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                               sc_core::sc_time& delay) {
  take_phase(payload, phase, delay);
  return tlm::TLM_ACCEPTED;
}

void TargetPort::take_phase(Payload& payload, const tlm::tlm_phase& phase, const sc_core::sc_time& delay) {
  if (phase == tlm::END_REQ && open_request_ == &payload) {
    end_request(payload, delay);
  } else if (phase == tlm::BEGIN_RESP && unanswered_.contains(&payload)) {
    respond(std::move(unanswered_.extract(&payload).mapped()), delay, true);
    end_request(payload, delay);
  } else if (is_base_phase(phase)) {
    report_out_of_turn(*socket_, phase);
  }
}

/// Does nothing if the request has ended already.
void TargetPort::end_request(const Payload& payload, const sc_core::sc_time& delay) {
  if (open_request_ != &payload) return;
  open_request_ = nullptr;
  agenda_.post(delay, [this] {
    offering_ = false;
    report_backlog();
    offer_next();
  });
}

void TargetPort::respond(Job job, const sc_core::sc_time& delay, bool needs_end_resp) {
  agenda_.post(delay, [this, job = std::move(job), needs_end_resp] {
    Payload& payload = job.transaction->payload;
    const auto sent = [this, &payload, needs_end_resp] {
      tlm::tlm_phase phase = tlm::END_RESP;
      sc_core::sc_time no_delay;
      if (needs_end_resp) (*socket_)->nb_transport_fw(payload, phase, no_delay);
    };
    const unsigned bytes = payload.is_read() && payload.is_response_ok() ? payload.get_data_length() : 0;
    carrier_.send({terminal_, job.transaction->source, kResponses, job.transaction->traffic_class, bytes,
                   sent, job.answered});
  });
}

void TargetPort::report_backlog() {
  carrier_.set_backlog(terminal_, {arrived_.size() + (offering_ ? 1 : 0), extra_calls_});
}

}  // namespace flitwave::bridge
