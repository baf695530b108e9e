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

/// BookSim's network, as far as traffic needs to know it.
struct BookSimNetwork {
  std::string topology;
  unsigned k = 0;
  unsigned n = 0;
  std::vector<TerminalId> our_terminal;  // by BookSim's id
  Json section;
};

BookSimNetwork import_topology(const BookSimConfig& config);
Json import_routing(const BookSimConfig& config, const BookSimNetwork& network);
Json import_router(const BookSimConfig& config);
Json import_traffic(const BookSimConfig& config, const BookSimNetwork& network);
Json import_run(const BookSimConfig& config);

}  // namespace flitwave
