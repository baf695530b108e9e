#include "flitwave/tb/collective/collective.hpp"

#include <cstring>

#include "flitwave/hw/core/check.hpp"

namespace flitwave {

Bytes payload_named(std::uint64_t seed, std::uint64_t name, std::size_t size) {
  Random random(seed, Purpose::payload, name);
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  Bytes bytes((size + kWord - 1) / kWord * kWord);
  for (std::size_t at = 0; at < size; at += kWord) {
    const std::uint64_t word = random.next();
    std::memcpy(&bytes[at], &word, kWord);
  }
  bytes.resize(size);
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
