// A switch's state as named signals, cycle by cycle, for a waveform. docs/waveforms.md lists them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "flitwave/hw/fabric/fabric.hpp"

namespace flitwave {

using SignalValue = sc_dt::uint64;

/// The value of a signal that carries nothing in this cycle.
inline constexpr SignalValue kNoValue = ~SignalValue{0};
inline constexpr unsigned kPacketBits = 63;  // all ones in 64 would be kNoValue

struct Signal {
  std::string name;    // dotted, such as "router_3.port_1.vc_0.state"
  unsigned width = 1;  // in bits
  const SignalValue* value = nullptr;
};

unsigned bits_for(std::uint64_t largest);

std::string scope_of(RouterId router);
std::string scope_of(Address port);
std::string scope_of(Address port, Vc vc);

/// What a link carries in one cycle.
struct LinkSignals {
  SignalValue valid = 0;
  SignalValue kind = kNoValue;
  SignalValue vc = kNoValue;
  SignalValue packet = kNoValue;
  SignalValue destination = kNoValue;

  static LinkSignals of(const FabricContext& context, Flit flit);

  /// Their names are `prefix` and the member's.
  void list(const FabricContext& context, const std::string& prefix, std::vector<Signal>& signals) const;
};

class Probe {
 public:
  Probe() = default;
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
  virtual ~Probe() = default;

  /// Those of one scope are adjacent.
  virtual std::vector<Signal> signals() const = 0;

  /// Brings the signals up to date. Call it once in every cycle, after the switch has run.
  virtual void sample() = 0;
};

/// To be called while the switch is empty.
std::unique_ptr<Probe> attach_probe(Fabric& fabric, RouterId router);

}  // namespace flitwave
