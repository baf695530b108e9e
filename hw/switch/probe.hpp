// A switch's state as named signals, cycle by cycle, for a waveform. docs/debugging.md lists them.
#pragma once

#include <string>
#include <vector>

#include "flitwave/hw/core/fabric_config.hpp"
#include "flitwave/hw/switch/switch_observer.hpp"

namespace flitwave {

class Switch;
class Wires;

using SignalValue = unsigned long long;  // which is sc_dt::uint64, as sc_trace needs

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

/// The scope of the virtual output queues from an input to an output.
std::string scope_towards(Address input, Port output);

/// The switch that a probe watches, and the parts of its fabric that give meaning to what it reports.
struct ProbeSite {
  Switch& watched;
  RouterId id;
  const FabricConfig& config;
  const PacketPool& packets;
  const Wires& wires;
};

/// A probe observes its switch from its construction to its destruction.
class Probe : public SwitchObserver {
 public:
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
  ~Probe() override;

  /// The signals of one scope are adjacent.
  virtual std::vector<Signal> signals() const = 0;

  /// Brings the signals up to date. Call it once in every cycle, after the switch has run.
  virtual void sample() = 0;

 protected:
  /// What a link carries in one cycle.
  struct LinkSignals {
    SignalValue valid = 0;
    SignalValue kind = kNoValue;
    SignalValue vc = kNoValue;
    SignalValue packet = kNoValue;
    SignalValue destination = kNoValue;
  };

  explicit Probe(const ProbeSite& site);

  Cycle now() const;
  LinkSignals signals_of(Flit flit) const;

  /// Lists a link's signals, each named by `prefix` and its member.
  void list(const LinkSignals& link, const std::string& prefix, std::vector<Signal>& signals) const;

  ProbeSite site_;
};

}  // namespace flitwave
