// An initiator and a memory that take the base protocol's shortcuts at random.
#pragma once

#include <deque>
#include <random>

#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>  // for sc_spawn

#include "flitwave/hw/tlm/agenda.hpp"
#include "flitwave/hw/tlm/interconnect.hpp"
#include "hw/tlm_monitor.hpp"

namespace flitwave::tlm_test {

using Bytes = std::vector<unsigned char>;

inline constexpr std::uint64_t kMemoryBytes = 0x1000;
inline constexpr unsigned kSliceBytes = 0x100;  // each initiator has its own in every memory

TLM_DECLARE_EXTENDED_PHASE(IGNORABLE_HINT);

inline sc_time nanoseconds(double count) { return {count, sc_core::SC_NS}; }

inline void access(Payload& payload, unsigned char* first, unsigned char* data) {
  const unsigned char* enables = payload.get_byte_enable_ptr();
  for (unsigned at = 0; at < payload.get_data_length(); ++at) {
    if (enables != nullptr && enables[at % payload.get_byte_enable_length()] == 0) continue;
    unsigned char& cell = first[at % payload.get_streaming_width()];
    if (payload.is_write()) cell = data[at];
    if (payload.is_read()) data[at] = cell;
  }
}

struct Access : Payload {
  Access(tlm::tlm_command command, std::uint64_t address, Bytes bytes) : data(std::move(bytes)) {
    set_command(command);
    set_address(address);
    set_data_ptr(data.data());
    set_data_length(data.size());
    set_streaming_width(data.size());
  }

  Bytes data;
  Bytes enables;
  Bytes expected;
  tlm::tlm_response_status expected_status = tlm::TLM_OK_RESPONSE;
};

class RandomModel : public sc_core::sc_module {
 protected:
  RandomModel(const sc_core::sc_module_name& name, unsigned seed) : sc_module(name), random_(seed) {}

  unsigned below(unsigned bound) { return random_() % bound; }
  sc_time pause() { return nanoseconds(below(2) * below(8) * 0.75); }

  bridge::Agenda agenda_{"agenda"};

 private:
  std::mt19937 random_;
};

class RandomMemory final : public RandomModel, tlm::tlm_fw_transport_if<> {
 public:
  tlm::tlm_target_socket<kTestBusWidth> socket{"socket"};
  Bytes bytes = Bytes(kMemoryBytes);
  bool instant = false;  // completes at once, and takes no time
  bool stalled = false;  // ends no request

  /// It fails the test if it is called in any other style.
  RandomMemory(const sc_core::sc_module_name& name, unsigned seed, const AddressRegion& region)
      : RandomModel(name, seed), region_(region) {
    socket.bind(*this);
  }

 private:
  unsigned transport_dbg(Payload& payload) override {
    access(payload, &bytes.at(payload.get_address() - (region_.subtract_base ? 0 : region_.base)),
           payload.get_data_ptr());
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    payload.set_dmi_allowed(true);
    return payload.get_data_length();
  }

  bool get_direct_mem_ptr(Payload& /*payload*/, tlm::tlm_dmi& /*dmi*/) override { return true; }

  void b_transport(Payload& payload, sc_time& delay) override {
    EXPECT_NE(region_.style, TargetStyle::non_blocking);
    if (!instant && below(2) == 0) wait(pause());
    transport_dbg(payload);
    if (!instant) delay += pause();
  }

  tlm::tlm_sync_enum nb_transport_fw(Payload& payload, tlm::tlm_phase& phase, sc_time& delay) override {
    EXPECT_NE(region_.style, TargetStyle::blocking);
    if (phase == tlm::END_RESP) {
      end_response(delay);
      return below(2) == 0 ? tlm::TLM_ACCEPTED : tlm::TLM_COMPLETED;
    }
    EXPECT_EQ(phase, tlm::BEGIN_REQ);
    if (stalled) return tlm::TLM_ACCEPTED;
    transport_dbg(payload);
    return instant ? tlm::TLM_COMPLETED : take_request(payload, phase, delay);
  }

  tlm::tlm_sync_enum take_request(Payload& payload, tlm::tlm_phase& phase, sc_time& delay) {
    const unsigned way = below(5);
    if (way < 2 && !responding_ && responses_.empty()) {
      delay += pause();
      if (way == 0) return tlm::TLM_COMPLETED;
      responding_ = true;
      phase = tlm::BEGIN_RESP;
      return tlm::TLM_UPDATED;
    }
    if (way == 2) {
      delay += pause();
      respond_after(payload, delay + pause());
      phase = tlm::END_REQ;
      return tlm::TLM_UPDATED;
    }
    agenda_.post(delay + pause(), [this, &payload, way] {
      tlm::tlm_phase next = IGNORABLE_HINT;
      if (way == 3) next = tlm::END_REQ;
      sc_time later = pause();
      EXPECT_EQ(socket->nb_transport_bw(payload, next, later), tlm::TLM_ACCEPTED);
      respond_after(payload, later + pause());
    });
    return tlm::TLM_ACCEPTED;
  }

  void respond_after(Payload& payload, const sc_time& delay) {
    agenda_.post(delay, [this, &payload] {
      responses_.push_back(&payload);
      respond();
    });
  }

  void respond() {
    if (responding_ || responses_.empty()) return;
    responding_ = true;
    tlm::tlm_phase phase = tlm::BEGIN_RESP;
    sc_time delay = pause();
    if (socket->nb_transport_bw(*responses_.front(), phase, delay) != tlm::TLM_ACCEPTED) end_response(delay);
    responses_.pop_front();
  }

  void end_response(const sc_time& delay) {
    agenda_.post(delay, [this] {
      responding_ = false;
      respond();
    });
  }

  AddressRegion region_;
  std::deque<Payload*> responses_;
  bool responding_ = false;
};

/// It predicts each read as it issues it, from a copy of its slices. Any overtaking spoils the prediction.
class RandomInitiator final : public RandomModel, tlm::tlm_mm_interface {
 public:
  tlm_utils::simple_initiator_socket<RandomInitiator, kTestBusWidth> socket{"socket"};
  std::vector<Bytes> slices;
  unsigned accepted = 0;
  unsigned checked = 0;
  unsigned freed = 0;
  bool stalled = false;  // ends no response
  bool posts = false;    // completes each transaction at END_REQ

  RandomInitiator(const sc_core::sc_module_name& name, unsigned index, const std::vector<AddressRegion>& map)
      : RandomModel(name, index), slices(map.size(), Bytes(kSliceBytes)), index_(index), map_(map) {
    socket.register_nb_transport_bw(this, &RandomInitiator::backward);
  }

  void start_non_blocking(unsigned count) {
    to_issue_ = count;
    issue_after(sc_core::SC_ZERO_TIME);
  }

  void start_blocking(unsigned count) {
    sc_core::sc_spawn([this, count] {
      for (unsigned done = 0; done < count; ++done) {
        Access& next = draw();
        sc_time delay = pause();
        socket->b_transport(next, delay);
        check(next);
      }
    });
  }

 private:
  Access& draw() {
    Bytes data(1 + below(below(2) == 0 ? 8 : 200));
    for (unsigned char& byte : data) byte = below(256);
    const unsigned memory = below(map_.size());
    const unsigned offset = below(kSliceBytes - data.size());
    Access& next = accesses_.emplace_back(static_cast<tlm::tlm_command>(below(3)),
                                          map_[memory].base + index_ * kSliceBytes + offset, data);
    if (below(4) == 0) next.set_streaming_width(1 + below(data.size()));
    if (below(4) == 0) {
      for (unsigned at = below(6); at < 6; ++at) next.enables.push_back(below(2) * TLM_BYTE_ENABLED);
      next.set_byte_enable_ptr(next.enables.data());
      next.set_byte_enable_length(next.enables.size());
    }
    next.expected = data;
    if (below(20) == 0) {
      next.set_address(map_.back().base + kMemoryBytes);
      next.expected_status = tlm::TLM_ADDRESS_ERROR_RESPONSE;
    } else {
      access(next, &slices[memory][offset], next.expected.data());
    }
    return next;
  }

  void check(const Access& done) {
    EXPECT_EQ(done.get_response_status(), done.expected_status);
    EXPECT_EQ(done.data, done.expected);
    EXPECT_FALSE(done.is_dmi_allowed());
    ++checked;
  }

  void issue_after(const sc_time& wait) {
    if (to_issue_ == 0) return;
    --to_issue_;
    agenda_.post(wait, [this] {
      Access& next = draw();
      next.set_mm(this);
      next.acquire();
      sc_time delay = pause();
      tlm::tlm_phase phase = tlm::BEGIN_REQ;
      EXPECT_EQ(socket->nb_transport_fw(next, phase, delay), tlm::TLM_ACCEPTED);
      phase = IGNORABLE_HINT;
      if (below(4) == 0) {
        EXPECT_EQ(socket->nb_transport_fw(next, phase, delay), tlm::TLM_ACCEPTED);
      }
    });
  }

  tlm::tlm_sync_enum backward(Payload& payload, tlm::tlm_phase& phase, sc_time& delay) {
    if (phase == tlm::END_REQ) {
      ++accepted;
      issue_after(delay);
      if (!posts) return tlm::TLM_ACCEPTED;
      payload.release();
      return tlm::TLM_COMPLETED;
    }
    check(static_cast<Access&>(payload));
    if (stalled) return tlm::TLM_ACCEPTED;
    if (below(2) == 0) {
      payload.release();
      delay += pause();
      phase = tlm::END_RESP;
      return below(2) == 0 ? tlm::TLM_UPDATED : tlm::TLM_COMPLETED;
    }
    agenda_.post(delay + pause(), [this, &payload] {
      tlm::tlm_phase end = tlm::END_RESP;
      sc_time later = pause();
      socket->nb_transport_fw(payload, end, later);
      payload.release();
    });
    return tlm::TLM_ACCEPTED;
  }

  void free(Payload* /*payload*/) override { ++freed; }

  unsigned index_;
  std::vector<AddressRegion> map_;
  std::deque<Access> accesses_;
  unsigned to_issue_ = 0;
};

}  // namespace flitwave::tlm_test
