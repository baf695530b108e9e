#include "flitwave/models/topology/requirements.hpp"

#include <fmt/format.h>

namespace flitwave {

void require_delay(const char* parameter, Delay delay) {
  if (delay >= 1 && delay <= kMaxLinkDelay) return;
  throw ParameterError(parameter, fmt::format("a link takes 1 to {} cycles, not {}", kMaxLinkDelay, delay));
}

void require_routers(const char* parameter, std::uint64_t routers) {
  if (routers <= kMaxRouters) return;
  throw ParameterError(parameter, fmt::format("this is more than the limit of {} routers", kMaxRouters));
}

void require_ports(const char* parameter, std::uint64_t ports, unsigned for_terminals) {
  if (ports <= kMaxPorts) return;
  throw ParameterError(
      parameter, fmt::format("a router would have {} ports, {} of them for terminals; the limit is {} ports",
                             ports, for_terminals, kMaxPorts));
}

RouterId routers_to_the_power(const char* parameter, unsigned base, unsigned exponent) {
  std::uint64_t power = 1;
  for (unsigned times = 0; times < exponent; ++times) require_routers(parameter, power *= base);
  return static_cast<RouterId>(power);
}

void refuse_unlinked(const char* parameter, RouterId a, RouterId b) {
  throw ParameterError(parameter, fmt::format("no link joins routers {} and {}", a, b));
}

void refuse_second_delay(RouterId a, RouterId b) {
  throw ParameterError(
      "between",
      fmt::format("the link between routers {} and {} is given twice; one entry covers both directions", a,
                  b));
}

void refuse_table(std::size_t bytes) {
  throw ParameterError("kind",
                       fmt::format("a table of routes needs {:.2g} GB of memory, and less is left here",
                                   static_cast<double>(bytes) / 1e9));
}

}  // namespace flitwave
