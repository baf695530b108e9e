#include "flitwave/hw/tlm/interconnect.hpp"

#include <deque>

#include <fmt/format.h>

#include "flitwave/hw/tlm/initiator_port.hpp"

namespace flitwave {
namespace {

void validate_bus(const InterconnectParams& params) {
  if (!params.fabric.routing) throw ParameterError("routing", "the fabric has no routing");
  if (params.clock_period == sc_core::SC_ZERO_TIME)
    throw ParameterError("clock_period", "expected a clock_period above zero");
  if (params.max_outstanding == 0)
    throw ParameterError("max_outstanding", "expected max_outstanding of at least 1");
  if (params.max_backlog == 0) throw ParameterError("max_backlog", "expected max_backlog of at least 1");
  if (params.max_stall_cycles == 0)
    throw ParameterError("max_stall_cycles", "expected max_stall_cycles of at least 1");
  if (params.fabric.router.flit_bytes == 0)
    throw ParameterError("flit_bytes", "expected flit_bytes of at least 1");
  if (params.max_packet_flits < 2 || params.max_packet_flits > kMaxFlits) {
    throw ParameterError("max_packet_flits", fmt::format("expected max_packet_flits from 2 to {}, found {}",
                                                         kMaxFlits, params.max_packet_flits));
  }
}

/// Refuses bad parameters before any process exists: the kernel cannot forget one.
InterconnectParams completed(InterconnectParams params) {
  validate_bus(params);
  FabricParams& fabric = params.fabric;
  RouterParams& router = fabric.router;
  if (router.classes_list_vcs() || router.injection != Injection::interleaved) {
    throw ParameterError(
        router.classes_list_vcs() ? "classes" : "injection",
        "a bus's responses must pass its blocked requests, so it needs interleaved injection, "
        "and classes that do not list their VCs");
  }
  router.vc_sets = bridge::kVcSets;
  router.longest_packet = params.max_packet_flits;
  // A buffer too small for a header and one flit of data is then refused by the router.
  if (const std::optional<FlitCount> buffer = router.shallowest_given_buffer();
      buffer && router.moves_whole_packets())
    router.longest_packet = std::clamp<FlitCount>(*buffer, 2, params.max_packet_flits);
  fabric.validate();
  for (const auto& [terminal, name] : params.initiator_classes) {
    if (terminal >= fabric.routing->topology().terminals())
      throw ParameterError("initiator_classes",
                           fmt::format("there is no terminal {} to give the class '{}'", terminal, name));
    router.class_named(name);
  }
  for (const TerminalId terminal : bridge::bounded_targets(params)) fabric.receivers.try_emplace(terminal);
  return params;
}

}  // namespace

struct InterconnectBase::Parts {
  explicit Parts(const InterconnectParams& params)
      : map(params.address_map, params.fabric.routing->topology().terminals()),
        carrier("carrier", params, agenda) {
    for (TerminalId id = 0; id < carrier.fabric().topology().terminals(); ++id) {
      targets.emplace_back(id, carrier, agenda);
      const auto named = params.initiator_classes.find(id);
      const RouterParams& router = params.fabric.router;
      initiators.emplace_back(id, params.max_outstanding,
                              named == params.initiator_classes.end() ? router.default_class()
                                                                      : router.class_named(named->second),
                              map, targets, carrier, agenda);
    }
  }

  bridge::AddressMap map;
  bridge::Agenda agenda{"agenda"};
  bridge::Carrier carrier;
  std::deque<bridge::TargetPort> targets;
  std::deque<bridge::InitiatorPort> initiators;
};

InterconnectBase::InterconnectBase(const sc_core::sc_module_name& name, const InterconnectParams& params)
    : sc_module(name), parts_(std::make_unique<Parts>(completed(params))) {}

InterconnectBase::~InterconnectBase() = default;

TerminalId InterconnectBase::terminals() const { return parts_->carrier.fabric().topology().terminals(); }

std::uint64_t InterconnectBase::flit_hops() const { return parts_->carrier.fabric().flit_hops(); }

tlm::tlm_fw_transport_if<>& InterconnectBase::face_initiator(
    TerminalId terminal, sc_core::sc_port_b<tlm::tlm_bw_transport_if<>>& port) {
  parts_->initiators[terminal].attach(port);
  return parts_->initiators[terminal];
}

tlm::tlm_bw_transport_if<>& InterconnectBase::face_target(
    TerminalId terminal, sc_core::sc_port_b<tlm::tlm_fw_transport_if<>>& port) {
  parts_->targets[terminal].attach(port);
  return parts_->targets[terminal];
}

}  // namespace flitwave
