// Sits between two sockets, and fails the test on any breach of the base protocol's phase rules.
#pragma once

#include <map>

#include <gtest/gtest.h>
#include <tlm>

namespace flitwave::tlm_test {

using Payload = tlm::tlm_generic_payload;
using sc_core::sc_time;

inline constexpr unsigned kTestBusWidth = 64;

class Monitor final : public sc_core::sc_module, tlm::tlm_fw_transport_if<>, tlm::tlm_bw_transport_if<> {
 public:
  tlm::tlm_target_socket<kTestBusWidth> in{"in"};
  tlm::tlm_initiator_socket<kTestBusWidth> out{"out"};
  unsigned requests = 0;

  explicit Monitor(const sc_core::sc_module_name& name) : sc_module(name) {
    in.bind(*this);
    out.bind(*this);
  }

  bool quiet() const { return latest_.empty(); }

 private:
  /// A request or a response, of which only one may be open.
  struct Exclusion {
    const Payload* open = nullptr;
    sc_time free_from;

    void begin(const Payload& payload, const sc_time& at) {
      EXPECT_EQ(open, nullptr);
      EXPECT_GE(at, free_from);
      open = &payload;
    }

    bool end(const Payload& payload, const sc_time& at) {
      if (open != &payload) return false;
      *this = {nullptr, at};
      return true;
    }
  };

  tlm::tlm_sync_enum nb_transport_fw(Payload& payload, tlm::tlm_phase& phase, sc_time& delay) override {
    EXPECT_TRUE(phase != tlm::END_REQ && phase != tlm::BEGIN_RESP);
    return watch(payload, phase, delay, [&] { return out->nb_transport_fw(payload, phase, delay); });
  }

  tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase, sc_time& delay) override {
    EXPECT_TRUE(phase != tlm::BEGIN_REQ && phase != tlm::END_RESP);
    return watch(payload, phase, delay, [&] { return in->nb_transport_bw(payload, phase, delay); });
  }

  template <class Call>
  tlm::tlm_sync_enum watch(Payload& payload, const tlm::tlm_phase& phase, const sc_time& delay, Call call) {
    EXPECT_TRUE(payload.has_mm() && payload.get_ref_count() > 0);
    note(payload, phase, sc_core::sc_time_stamp() + delay);
    const tlm::tlm_sync_enum status = call();
    const sc_time at = sc_core::sc_time_stamp() + delay;
    if (status == tlm::TLM_UPDATED) note(payload, phase, at);
    if (status == tlm::TLM_COMPLETED) {
      request_.end(payload, at);
      response_.end(payload, at);
      latest_.erase(&payload);
    }
    return status;
  }

  void note(const Payload& payload, const tlm::tlm_phase& phase, const sc_time& at) {
    SCOPED_TRACE(name());
    EXPECT_EQ(latest_.contains(&payload), phase != tlm::BEGIN_REQ) << phase;
    EXPECT_GE(at, latest_[&payload]);
    latest_[&payload] = at;
    if (phase == tlm::BEGIN_REQ) {
      ++requests;
      request_.begin(payload, at);
    } else if (phase == tlm::END_REQ) {
      EXPECT_TRUE(request_.end(payload, at));
    } else if (phase == tlm::BEGIN_RESP) {
      request_.end(payload, at);
      response_.begin(payload, at);
    } else if (phase == tlm::END_RESP) {
      EXPECT_TRUE(response_.end(payload, at));
      latest_.erase(&payload);
    }
  }

  void b_transport(Payload& payload, sc_time& delay) override {
    const sc_time start = sc_core::sc_time_stamp() + delay;
    const bool had_manager = payload.has_mm();
    out->b_transport(payload, delay);
    EXPECT_GE(sc_core::sc_time_stamp() + delay, start);
    EXPECT_EQ(payload.has_mm(), had_manager);
  }

  unsigned transport_dbg(Payload& payload) override { return out->transport_dbg(payload); }
  bool get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& dmi) override {
    return out->get_direct_mem_ptr(payload, dmi);
  }
  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override {
    in->invalidate_direct_mem_ptr(first, last);
  }

  Exclusion request_;
  Exclusion response_;
  std::map<const Payload*, sc_time> latest_;  // of each open transaction's phases
};

}  // namespace flitwave::tlm_test
