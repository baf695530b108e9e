// Two processors and two memories at the corners of a 4x4 mesh.
#include <array>
#include <cstring>
#include <iostream>

#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include "flitwave/hw/tlm/interconnect.hpp"
#include "flitwave/models/routing/algorithms.hpp"
#include "flitwave/models/topology/mesh.hpp"

constexpr std::uint64_t kMemoryBytes = 0x1000;

struct Memory : sc_core::sc_module {
  tlm_utils::simple_target_socket<Memory> socket{"socket"};
  std::array<unsigned char, kMemoryBytes> bytes{};

  explicit Memory(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_b_transport(this, &Memory::transport);
  }

  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    unsigned char* cell = &bytes.at(payload.get_address());
    if (payload.is_write()) std::memcpy(cell, payload.get_data_ptr(), payload.get_data_length());
    if (payload.is_read()) std::memcpy(payload.get_data_ptr(), cell, payload.get_data_length());
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    delay += sc_core::sc_time(10, sc_core::SC_NS);
  }
};

struct Processor : sc_core::sc_module {
  tlm_utils::simple_initiator_socket<Processor> socket{"socket"};
  int matches = 0;

  Processor(const sc_core::sc_module_name& name, std::uint64_t first) : sc_module(name) {
    sc_core::sc_spawn([this, first] {
      for (std::uint64_t at = first; at < 2 * kMemoryBytes; at += 0x100)
        access(tlm::TLM_WRITE_COMMAND, at, ~at);
      for (std::uint64_t at = first; at < 2 * kMemoryBytes; at += 0x100)
        matches += access(tlm::TLM_READ_COMMAND, at, 0) == ~at;
    });
  }

  std::uint64_t access(tlm::tlm_command command, std::uint64_t address, std::uint64_t word) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(&word));
    payload.set_data_length(sizeof word);
    payload.set_streaming_width(sizeof word);
    sc_core::sc_time delay;
    socket->b_transport(payload, delay);
    if (payload.is_response_error()) SC_REPORT_ERROR(name(), payload.get_response_string().c_str());
    return word;
  }
};

int sc_main(int /*argc*/, char** /*argv*/) {
  const auto mesh = std::make_shared<flitwave::Mesh>(flitwave::GridParams{.dimensions = {{4}, {4}}});
  flitwave::InterconnectParams params;
  params.fabric.routing = flitwave::make_minimal_routing(mesh, {});
  params.clock_period = sc_core::sc_time(1, sc_core::SC_NS);
  params.address_map = {{.base = 0, .size = kMemoryBytes, .terminal = 12},
                        {.base = kMemoryBytes, .size = kMemoryBytes, .terminal = 15}};
  flitwave::Interconnect<32> interconnect("interconnect", params);

  Processor cpu0("cpu0", 0), cpu1("cpu1", 8);
  Memory low("low"), high("high");
  cpu0.socket.bind(interconnect.target_socket[0]);
  cpu1.socket.bind(interconnect.target_socket[3]);
  interconnect.initiator_socket[12].bind(low.socket);
  interconnect.initiator_socket[15].bind(high.socket);

  sc_core::sc_start();  // returns once nothing is under way
  const int matches = cpu0.matches + cpu1.matches;
  std::cout << matches << " of 64 words read back by " << sc_core::sc_time_stamp() << '\n';
  return matches == 64 ? 0 : 1;
}
