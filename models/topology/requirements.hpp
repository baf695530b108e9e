// Checks that topologies share. Each throws ParameterError, naming `parameter`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <new>
#include <vector>

#include "flitwave/models/core/parameter_error.hpp"
#include "flitwave/models/core/types.hpp"

namespace flitwave {

inline constexpr double kAnyBytes = std::numeric_limits<double>::infinity();

/// A key for two routers, which is the same in either order.
constexpr std::uint64_t pair_key(RouterId a, RouterId b) {
  return std::uint64_t{std::min(a, b)} << 32U | std::max(a, b);
}

void require_delay(const char* parameter, Delay delay);
void require_routers(const char* parameter, std::uint64_t routers);
void require_ports(const char* parameter, std::uint64_t ports, unsigned for_terminals);

/// base^exponent, which must be within the limit on routers.
RouterId routers_to_the_power(const char* parameter, unsigned base, unsigned exponent);

[[noreturn]] void refuse_unlinked(const char* parameter, RouterId a, RouterId b);
[[noreturn]] void refuse_second_delay(RouterId a, RouterId b);
[[noreturn]] void refuse_table(std::size_t bytes);

/// Allocates a table of routes, by far a topology's largest block of memory. The size is checked first,
/// because a system that overcommits would grant it and then kill the process as the table is filled.
template <class Cell>
std::vector<Cell> route_table(std::size_t cells, Cell blank = {}, double spare_bytes = kAnyBytes) {
  if (static_cast<double>(cells * sizeof(Cell)) > spare_bytes) refuse_table(cells * sizeof(Cell));
  try {
    return std::vector<Cell>(cells, blank);
  } catch (const std::bad_alloc&) {
    refuse_table(cells * sizeof(Cell));
  }
}

}  // namespace flitwave
