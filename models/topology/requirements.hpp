// What every topology asks of its parameters. A refusal is a ParameterError.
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

/// The same for both orders.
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

/// A table of routes is by far a topology's largest block of memory. Where the system grants more than it
/// can back, only `spare_bytes` keeps the process from being killed as the table is filled.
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
