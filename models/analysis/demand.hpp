// Traffic as packets between pairs of terminals, in proportion only: flows, their replies, batches and
// directed packets alike. It is read one destination at a time, so no matrix of pairs is ever stored.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "flitwave/models/topology/connectivity.hpp"
#include "flitwave/models/traffic/flow.hpp"

namespace flitwave {

class Demand {
 public:
  struct Share {
    TerminalId from;
    std::uint32_t kind;  // an index into kinds()
    double packets;
    double flits;
  };

  /// The traffic and the topology must outlive this. Packets that faults cut off are left out.
  Demand(const Traffic& traffic, const Topology& topology);

  /// How many pairs of terminals reading the whole demand looks at.
  static double pairs(const Traffic& traffic, TerminalId terminals);

  std::span<const PacketLengths> kinds() const { return kinds_; }

  /// The traffic that is sent to one terminal, valid until the next call.
  std::span<const Share> into(TerminalId to);

  /// Flits per terminal, and in all.
  const std::vector<double>& sent() const { return sent_; }
  const std::vector<double>& received() const { return received_; }
  double flits() const { return flits_; }

 private:
  struct Stream {
    const Flow* flow;
    std::uint32_t kind;               // its replies are of kind + 1
    double packets;                   // from each source
    std::vector<TerminalId> sources;  // sorted
  };

  void add_flow(const Flow& flow, bool idle);
  void add_packets(std::span<const DirectedPacket> packets);

  Connectivity connected_;
  std::vector<PacketLengths> kinds_;
  std::vector<Stream> streams_;
  std::vector<std::vector<Share>> directed_;  // per destination
  std::vector<Share> shares_;
  std::vector<double> sent_;
  std::vector<double> received_;
  double flits_ = 0;
};

}  // namespace flitwave
