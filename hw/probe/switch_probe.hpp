// A switch's state as named signals, cycle by cycle, for a waveform. docs/waveforms.md lists them.
//
// The switch hands a flit to its link in the cycle of the grant; the probe plays it through the crossbar and
// onto the wire in the cycles in which the pipeline would have it there.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "flitwave/hw/router/switch.hpp"
#include "flitwave/models/core/fifo.hpp"

namespace flitwave {

using SignalValue = sc_dt::uint64;

/// The value of a signal that carries nothing in this cycle.
inline constexpr SignalValue kNoValue = ~SignalValue{0};

struct Signal {
  std::string name;    // dotted, such as "router_3.port_1.vc_0.state"
  unsigned width = 1;  // in bits
  const SignalValue* value = nullptr;
};

std::string scope_of(RouterId router);
std::string scope_of(Address port);
std::string scope_of(Address port, Vc vc);

class SwitchProbe final : private SwitchObserver {
 public:
  /// To be attached while the switch is empty.
  explicit SwitchProbe(Switch& router);
  SwitchProbe(const SwitchProbe&) = delete;
  SwitchProbe& operator=(const SwitchProbe&) = delete;
  ~SwitchProbe() override;

  /// Those of one scope are adjacent.
  std::vector<Signal> signals() const;

  /// Brings the signals up to date. Call it once in every cycle, after the switch has run.
  void sample();

 private:
  struct LinkSignals {
    SignalValue valid = 0;
    SignalValue kind = kNoValue;
    SignalValue vc = kNoValue;
    SignalValue packet = kNoValue;
    SignalValue destination = kNoValue;
  };

  /// Masks have a bit per VC.
  struct PortSignals {
    LinkSignals in;
    LinkSignals out;
    SignalValue in_credit = 0;
    SignalValue out_credit = 0;
    SignalValue vc_request = 0;
    SignalValue vc_grant = 0;
    SignalValue switch_request = 0;
    SignalValue switch_grant = 0;
    SignalValue crossbar_select = kNoValue;
  };

  /// These last as long as a packet holds the input VC.
  struct PacketSignals {
    SignalValue packet = kNoValue;
    SignalValue route = kNoValue;
    SignalValue output_vc = kNoValue;
    SignalValue minimal_weight = kNoValue;
    SignalValue detour_weight = kNoValue;
    SignalValue detour = kNoValue;
    SignalValue intermediate = kNoValue;
  };

  struct VcSignals {
    SignalValue state = 0;
    SignalValue occupancy = 0;
    PacketSignals held;
    SignalValue credits = 0;  // of the output VC with this number
    SignalValue output_busy = 0;
  };

  struct Departure {
    Cycle granted;
    Port input;
    Port output;
    LinkSignals flit;
  };

  void flit_arrived(const Switch& router, Port port, Flit flit) override;
  void credit_arrived(const Switch& router, Port port, Vc vc) override;
  void routed(const Switch& router, VcIndex input, std::span<const Candidate> candidates) override;
  void allocated(const Switch& router, std::span<const Request> grants) override;
  void was_reset(const Switch& router) override;

  LinkSignals signals_of(Flit flit) const;
  void read_vcs(std::span<const Request> grants);
  void read_vc(VcIndex index, std::span<const Request> grants);
  void play_departures();
  void add_port_signals(Port port, std::vector<Signal>& signals) const;
  void add_vc_signals(Port port, Vc vc, std::vector<Signal>& signals) const;

  Switch& router_;
  std::vector<PortSignals> ports_;
  std::vector<PortSignals> coming_;  // gathered for the next sample
  std::vector<VcSignals> vcs_;
  Fifo<Departure> to_crossbar_;
  Fifo<Departure> to_wire_;
  bool ran_ = false;  // since the last sample
};

}  // namespace flitwave
