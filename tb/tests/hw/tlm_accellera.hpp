// Each of Accellera's example initiators against each of their targets, all on one fabric at once.
// tlm.cmake includes this after their sources. Their traffic generators end the program if data is wrong.
#pragma once

#include <deque>
#include <memory>

#include "flitwave/hw/tlm/interconnect.hpp"
#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/topology/hyperx.hpp"

constexpr unsigned kTargetKinds = 5;
constexpr unsigned kInitiatorKinds = 5;
constexpr std::uint64_t kRegionStride = 0x1000'0000;  // their check ignores the address bits from here up

struct AccelleraPlatform {
  template <class Target>
  void add_target() {
    const sc_core::sc_time step(10, sc_core::SC_NS);
    const auto target = std::make_shared<Target>(sc_core::sc_gen_unique_name("target"), targets, "socket",
                                                 4096, 4, step, 5 * step, 3 * step);
    interconnect.initiator_socket[targets++].bind(target->m_memory_socket);
    parts.push_back(target);
  }

  /// One for each target, which goes on to the next target. Each has addresses of its own.
  template <class Initiator, class... Extra>
  void add_initiators(Extra... extra) {
    for (unsigned first = 0; first < kTargetKinds; ++first, ++initiators) {
      const auto base = [&](unsigned target) {
        return target % kTargetKinds * kRegionStride + initiators * 0x80;
      };
      const auto initiator =
          std::make_shared<Initiator>(sc_core::sc_gen_unique_name("cpu"), initiators, extra...);
      const auto traffic = std::make_shared<traffic_generator>(sc_core::sc_gen_unique_name("traffic"),
                                                               initiators, base(first), base(first + 1), 4);
      traffic->request_out_port(fifos.emplace_back());
      initiator->request_in_port(fifos.back());
      initiator->response_out_port(fifos.emplace_back());
      traffic->response_in_port(fifos.back());
      initiator->initiator_socket.bind(interconnect.target_socket[initiators]);
      parts.insert(parts.end(), {initiator, traffic});
    }
  }

  flitwave::Interconnect<> interconnect;
  std::deque<sc_core::sc_fifo<tlm::tlm_generic_payload*>> fifos;
  std::vector<std::shared_ptr<void>> parts;
  unsigned targets = 0;
  unsigned initiators = 0;
};

inline int run_accellera_models() {
  flitwave::InterconnectParams params{.clock_period = sc_core::sc_time(2, sc_core::SC_NS)};
  const flitwave::GridParams grid{.dimensions = {{5}, {5}}};
  params.fabric.routing = flitwave::make_ugal_routing(std::make_shared<flitwave::HyperX>(grid), {});
  for (unsigned target = 0; target < kTargetKinds; ++target)
    params.address_map.push_back({target * kRegionStride, 4096, target});

  AccelleraPlatform platform{{"interconnect", params}};
  platform.add_target<lt_target>();
  platform.add_target<lt_synch_target>();
  platform.add_target<at_target_1_phase>();
  platform.add_target<at_target_2_phase>();
  platform.add_target<at_target_4_phase>();
  const sc_core::sc_time end_response_delay(7, sc_core::SC_NS);
  platform.add_initiators<lt_initiator>();
  platform.add_initiators<lt_td_initiator>();
  platform.add_initiators<select_initiator>(end_response_delay);
  platform.add_initiators<at_initiator_annotated>(end_response_delay);
  platform.add_initiators<at_initiator_explicit>(end_response_delay);

  // A generator reports twice: when it starts, and when it has checked everything. Any complaint is a
  // failure.
  REPORT_ENABLE_ALL_REPORTING();
  using Reports = sc_core::sc_report_handler;
  Reports::set_actions(sc_core::SC_INFO, sc_core::SC_DO_NOTHING);
  sc_core::sc_start();
  const int reports = Reports::get_count("traffic_generator.cpp", sc_core::SC_INFO);
  const int complaints = Reports::get_count(sc_core::SC_WARNING) + Reports::get_count(sc_core::SC_ERROR);
  std::cout << reports << " reports from " << platform.initiators << " generators, " << complaints
            << " complaints, " << platform.interconnect.flit_hops() << " flit hops\n";
  return reports == 2 * kInitiatorKinds * kTargetKinds && complaints == 0 ? 0 : 1;
}
