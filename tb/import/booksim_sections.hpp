// Each section of a scenario, translated from a BookSim configuration. What cannot be honoured is refused by
// name.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "flitwave/models/core/types.hpp"
#include "flitwave/tb/import/booksim_config.hpp"
#include "flitwave/tb/io/json.hpp"

namespace flitwave {

/// BookSim's network, with its routing.
struct BookSimNetwork {
  std::string topology;
  Json section;
  Json routing;
  std::vector<TerminalId> our_terminal;  // by BookSim's id
  bool splits_vcs = false;               // the routing divides a packet's VCs in two
  bool picks_vcs = false;                // the routing uses VCs 0 and 1, whatever a packet is allowed
};

/// BookSim's traffic, with what it asks of the router and the routing.
struct BookSimTraffic {
  Json section;
  Json router_keys = Json::object();
  bool may_deadlock = false;
};

BookSimNetwork import_network(const BookSimConfig& config);
void import_cmesh(const BookSimConfig& config, BookSimNetwork& network);
void import_anynet(const BookSimConfig& config, BookSimNetwork& network);

Json import_router(const BookSimConfig& config);
BookSimTraffic import_traffic(const BookSimConfig& config, const BookSimNetwork& network);
Json import_run(const BookSimConfig& config);

/// The keys of one flow: where it sends; its lengths, of which the mean is returned; and how often it sends.
Json import_pattern(const BookSimConfig& config, const BookSimNetwork& network);
double import_lengths(const BookSimConfig& config, Json& flow);
void import_load(const BookSimConfig& config, double packet_rate, double mean_flits, Json& flow);

/// Refuses a routing_function that is not among these names, and returns it.
std::string routing_among(const BookSimConfig& config, const std::vector<std::string_view>& names);

}  // namespace flitwave
