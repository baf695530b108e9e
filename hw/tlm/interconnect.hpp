// A TLM-2.0 interconnect whose transactions cross a fabric as packets. This is the folder's only public
// header; docs/integration.md gives the protocol and the timing.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <systemc>
#include <tlm>

#include "flitwave/hw/fabric/fabric_params.hpp"
#include "flitwave/models/core/parameter_error.hpp"

namespace flitwave {

/// Which transport interface a target is called through.
enum class TargetStyle : std::uint8_t { as_initiator, blocking, non_blocking };

struct AddressRegion {
  std::uint64_t base = 0;
  std::uint64_t size = 0;
  TerminalId terminal = 0;
  bool subtract_base = true;  // the target sees offsets into the region
  TargetStyle style = TargetStyle::as_initiator;
  bool pushes_back = true;  // false lets any number of requests wait at its terminal
};

struct InterconnectParams {
  FabricParams fabric;  // the interconnect sets the router's vc_sets and longest_packet itself
  sc_core::sc_time clock_period;
  std::vector<AddressRegion> address_map;
  unsigned max_outstanding = 16;    // transactions under way from each initiator
  FlitCount max_packet_flits = 17;  // with the header; longer data takes several packets
  unsigned max_backlog = 8;         // requests that wait at a target's terminal before it stops taking more
  unsigned max_stall_cycles =
      100'000;  // a full target that blocks others for so long is taken to be deadlocked

  /// The traffic class of each initiator, by its terminal. Others take RouterParams::default_class.
  std::map<TerminalId, std::string> initiator_classes;
};

/// Names one transaction's traffic class, in place of its initiator's. The response travels in it too.
struct TrafficClassExtension : tlm::tlm_extension<TrafficClassExtension> {
  explicit TrafficClassExtension(std::string class_name) : name(std::move(class_name)) {}
  tlm::tlm_extension_base* clone() const override { return new TrafficClassExtension(name); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    name = static_cast<const TrafficClassExtension&>(other).name;
  }

  std::string name;
};

/// The part of an Interconnect that does not depend on the width of its sockets.
class InterconnectBase : public sc_core::sc_module {
 public:
  ~InterconnectBase() override;

  TerminalId terminals() const;

  /// Crossbar traversals so far.
  std::uint64_t flit_hops() const;

 private:
  template <unsigned>
  friend class Interconnect;
  struct Parts;

  InterconnectBase(const sc_core::sc_module_name& name, const InterconnectParams& params);

  /// Each takes a socket's outgoing port, and returns what serves its incoming calls.
  tlm::tlm_fw_transport_if<>& face_initiator(TerminalId terminal,
                                             sc_core::sc_port_b<tlm::tlm_bw_transport_if<>>& port);
  tlm::tlm_bw_transport_if<>& face_target(TerminalId terminal,
                                          sc_core::sc_port_b<tlm::tlm_fw_transport_if<>>& port);

  std::unique_ptr<Parts> parts_;
};

/// The bus width only has to match the sockets that are bound to it: the bandwidth is set by flit_bytes.
template <unsigned kBusWidth = 32>
class Interconnect : public InterconnectBase {
 public:
  using TargetSocket =
      tlm::tlm_target_socket<kBusWidth, tlm::tlm_base_protocol_types, 1, sc_core::SC_ZERO_OR_MORE_BOUND>;
  using InitiatorSocket =
      tlm::tlm_initiator_socket<kBusWidth, tlm::tlm_base_protocol_types, 1, sc_core::SC_ZERO_OR_MORE_BOUND>;

  // One of each per terminal. Any may be left unbound.
  sc_core::sc_vector<TargetSocket> target_socket{"target_socket"};           // initiators bind to these
  sc_core::sc_vector<InitiatorSocket> initiator_socket{"initiator_socket"};  // these bind to targets

  /// Throws ParameterError for parameters that it cannot honour.
  Interconnect(const sc_core::sc_module_name& module_name, const InterconnectParams& params)
      : InterconnectBase(module_name, params) {
    target_socket.init(terminals());
    initiator_socket.init(terminals());
    for (TerminalId id = 0; id < terminals(); ++id) {
      target_socket[id].bind(face_initiator(id, target_socket[id].get_base_port()));
      initiator_socket[id].bind(face_target(id, initiator_socket[id].get_base_port()));
    }
  }
};

}  // namespace flitwave
