// The sending half of a terminal: cuts messages into flits and injects one a cycle, against credits.
//
// It sends one packet at a time in each VC set, on the next VC in rotation that is free and has a credit.
// Each flit is from the traffic class that is due, whose sets take turns, so that a blocked request never
// holds up a reply. A message that is created in cycle t can have its head sent in t.
//
// Under Injection::by_packet it finishes each packet before it starts any other. Where classes list their
// VCs, `hold_switch` keeps the link for a packet too, for as long as it can send.
#pragma once

#include <optional>
#include <utility>

#include "flitwave/hw/fabric/fabric.hpp"
#include "flitwave/hw/link/credit_counters.hpp"
#include "flitwave/hw/terminal/terminal_client.hpp"

namespace flitwave {

class Sender final : public CreditReceiver {
 public:
  Sender(TerminalId terminal, Fabric& fabric);

  /// To be called after elaboration.
  void connect();

  /// Returns whether the sender was asleep.
  bool wake() { return !std::exchange(awake_, true); }

  /// Returns false, and sleeps, once it has nothing left to send. Throws CheckError.
  bool cycle(TerminalClient& client, Cycle now);
  void reset();

  void prefetch() const {
    prefetch_lines(streams_.get());
    credits_.prefetch(kOnlyPort);
    prefetch_lines(&link_);
  }

  /// The router port that it sends into.
  Address input() const { return input_; }

 private:
  static constexpr Port kOnlyPort = 0;

  /// One VC set's packet under way.
  struct Stream {
    Flit next;  // until a head has a VC, `vc` is the previous packet's, where the rotation resumes
    FlitCount flits_left = 0;

    bool busy() const { return flits_left > 0; }
  };

  /// What only a slow link, traffic classes or injection by packet need.
  struct Scheduler {
    Pacer pacer;
    ClassArbiter classes;
    std::vector<VcSet> turns;     // per class, as `turn_`
    std::optional<VcSet> chosen;  // the set whose packet holds the link
  };

  enum class Offer : std::uint8_t { nothing, blocked, sent };

  /// Tries the sets of the class whose first is `base`, starting with `base` + `turn`.
  Offer offer_flit(VcSet base, VcSet& turn, TerminalClient& client, Cycle now);
  bool schedule(TerminalClient& client, Cycle now);
  TrafficClassId class_to_try(TrafficClassMask left) const;
  bool send_by_packet(TerminalClient& client, Cycle now);
  bool choose_packet(TerminalClient& client, Cycle now);
  bool load(Stream& stream, VcSet set, TerminalClient& client, Cycle now);
  [[noreturn, gnu::cold, gnu::noinline]] void refuse(const Message& message) const;
  bool start_packet(Stream& stream, VcSet set, Cycle now);
  bool send_flit(Stream& stream, VcSet set, TerminalClient& client, Cycle now);
  std::span<CreditCounter> output_vcs(Port /*port*/) override { return credits_.output_vcs(kOnlyPort); }
  void receive_credit(Port port, Vc vc) override;

  Fabric& fabric_;
  Link& link_;
  TerminalId terminal_;
  Address input_;
  TerminalId terminals_;
  FlitCount longest_packet_ = kMaxFlits;  // that could ever be sent
  VcSet sets_;                            // of each traffic class
  VcSet turn_ = 0;
  bool awake_ = false;
  CreditCounters credits_;
  FixedArray<Stream> streams_;  // one per VC set
  std::unique_ptr<Scheduler> scheduler_;
};

}  // namespace flitwave
