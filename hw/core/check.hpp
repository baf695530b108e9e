// The named assertions that the hardware always keeps.
#pragma once

#include <cstdint>
#include <exception>
#include <string_view>

#include "flitwave/models/core/types.hpp"

namespace flitwave {

enum class Check : std::uint8_t {
  one_flit_per_cycle,
  buffer_overflow,
  packet_framing,
  route_exists,
  credit_underflow,
  credit_overflow,
  crossbar_conflict,
  flit_once,
  flit_order,
  flit_destination,
  payload,
  twin,
};

std::string_view check_name(Check check);

/// What it means for this check to fail.
std::string_view check_meaning(Check check);

/// Thrown by a block, and turned into a FailedCheck by the module around it.
class CheckError : public std::exception {
 public:
  CheckError(Check failed, Port at) : check(failed), port(at) {}
  const char* what() const noexcept override { return check_meaning(check).data(); }

  Check check;
  Port port;
};

[[noreturn, gnu::cold]] void fail(Check check, Port port);

inline void require(bool holds, Check check, Port port) {
  if (!holds) [[unlikely]] {
    fail(check, port);
  }
}

struct FailedCheck {
  Check check;
  Address at;  // for a terminal, the router port to which it is attached
  Cycle cycle;
};

}  // namespace flitwave
