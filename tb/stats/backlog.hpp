// Counts the flits that enter and leave the system in a window, by source, by destination and by flow. What
// entered and has not left is the growth of the backlog, whether it waits at a source or inside the fabric.
#pragma once

#include <cstdint>
#include <vector>

#include "flitwave/tb/stimulus/workload.hpp"

namespace flitwave {

struct Backlog {
  /// A packet's flits are counted all at once.
  struct Account {
    std::uint64_t created = 0;
    std::uint64_t started = 0;   // their terminal began to send them
    std::uint64_t finished = 0;  // delivered or dropped
  };

  Backlog(TerminalId terminals, std::size_t flow_count)
      : sources(terminals), destinations(terminals), flows(flow_count) {}

  void count(std::uint64_t Account::*event, const Message& message) {
    sources[message.source].*event += message.flits;
    destinations[message.destination].*event += message.flits;
    flows[flow_of(message)].*event += message.flits;
  }

  std::vector<Account> sources;
  std::vector<Account> destinations;
  std::vector<Account> flows;
};

}  // namespace flitwave
