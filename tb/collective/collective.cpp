#include "flitwave/tb/collective/collective.hpp"

#include "flitwave/hw/link/check.hpp"

namespace flitwave {

Bytes payload_named(std::uint64_t seed, std::uint64_t name, std::size_t size) {
  Random random(seed, Purpose::payload, name);
  Bytes bytes(size);
  std::uint64_t word = 0;
  for (std::size_t at = 0; at < size; ++at) {
    word = at % sizeof word == 0 ? random.next() : word >> 8U;
    bytes[at] = static_cast<std::uint8_t>(word);
  }
  return bytes;
}

void check_payload(const Bytes& bytes, std::uint64_t seed, std::uint64_t name, std::size_t size) {
  require(bytes == payload_named(seed, name, size), Check::payload, 0);
}

unsigned terminals_per_node(const Topology& topology) {
  TerminalId count = 1;
  while (count < topology.terminals() && topology.injection(count).router == topology.injection(0).router)
    ++count;
  return count;
}

}  // namespace flitwave
