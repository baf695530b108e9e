// Turns one terminal's port into wires, for the user's own RTL. docs/integration.md gives the protocol.
//
// Inputs are sampled on the rising edge. Outputs change after the falling edge, so the RTL samples a flit or
// credit in the very cycle in which a built-in terminal would see it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <systemc>

#include "flitwave/hw/fabric/fabric.hpp"

namespace flitwave {

/// One direction's flit, in the types that Verilator gives ports of 1, 2 to 32, and 33 to 64 bits.
template <template <class> class Pin>
struct FlitPins {
  explicit FlitPins(const std::string& prefix)
      : valid((prefix + "_valid").c_str()),
        kind((prefix + "_kind").c_str()),
        vc((prefix + "_vc").c_str()),
        destination((prefix + "_destination").c_str()),
        source((prefix + "_source").c_str()),
        length((prefix + "_length").c_str()),
        tag((prefix + "_tag").c_str()),
        data((prefix + "_data").c_str()) {}

  Pin<bool> valid;
  Pin<std::uint32_t> kind;  // bit 0 marks a head, and bit 1 a tail
  Pin<std::uint32_t> vc;
  Pin<std::uint32_t> destination;
  Pin<std::uint32_t> source;
  Pin<std::uint32_t> length;  // of the packet, in flits
  Pin<std::uint32_t> tag;     // one per packet
  Pin<std::uint64_t> data;    // one per flit
};

class SharedPinState;

class PinAdapter : public sc_core::sc_module, private FlitReceiver, private CreditReceiver {
 public:
  sc_core::sc_in<bool> clk_i{"clk_i"};
  sc_core::sc_in<bool> rst_i{"rst_i"};

  // tx is into the fabric and rx out of it. Each bit of a credit port returns one credit of that VC.
  FlitPins<sc_core::sc_in> tx_i{"tx"};
  sc_core::sc_out<std::uint64_t> tx_credit_o{"tx_credit"};
  FlitPins<sc_core::sc_out> rx_o{"rx"};
  sc_core::sc_in<std::uint64_t> rx_credit_i{"rx_credit"};

  /// Takes the terminal over from any Terminals, whose client must then not send from it. To be destroyed
  /// before the fabric. Throws ParameterError if the terminal does not exist, has an adapter already,
  /// or has a link or receive rate below 1.
  PinAdapter(const sc_core::sc_module_name& name, Fabric& fabric, TerminalId terminal);

  /// The credits that the RTL has for each VC after reset.
  FlitCount tx_credits() const { return depth_; }

  /// The most flits of one VC that the fabric sends before it needs a credit back.
  FlitCount rx_buffer_flits() const {
    return fabric_.params().ejection_link(terminal_).depth + fabric_.config().router.shared_flits;
  }

 private:
  struct Lane {
    PacketSlot packet = 0;
    FlitCount length = 0;  // of the packet being sent; 0 between packets
    FlitCount sent = 0;
    FlitCount tx_unreturned = 0;
    FlitCount tx_credits_due = 0;  // a speed-up frees several at once, and the pins return one a cycle
    FlitCount rx_unreturned = 0;
  };

  struct Arrival {
    Flit flit;
    Message message;
    std::uint64_t data;
  };

  struct State {
    std::array<Lane, kMaxVcs> lanes{};
    std::optional<Arrival> arrival;
    VcMask tx_credits_due = 0;  // the lanes that have any
    VcMask rx_mid_packet = 0;
    PacketId packets_sent = 0;
    bool halted = false;
  };

  void before_end_of_elaboration() override;
  void receive_flit(Port port, Flit flit) override;
  void receive_credit(Port port, Vc vc) override;

  void sample();
  void return_credits();
  void send_flit();
  void begin_packet(Lane& lane);
  void check_header() const;
  void halt(std::string_view check, const std::string& cause);

  void drive_soon() { outputs_due_.notify(sc_core::SC_ZERO_TIME); }
  void drive();

  Fabric& fabric_;
  TerminalId terminal_;
  std::shared_ptr<SharedPinState> shared_;
  FlitCount depth_;
  sc_core::sc_event outputs_due_;
  State state_;
};

}  // namespace flitwave
