// A Reed-Solomon code, from ISA-L: any `needed` of a message's pieces rebuild it.
#pragma once

#include <map>

#include "flitwave/tb/collective/collective.hpp"

namespace flitwave {

class ErasureCode {
 public:
  /// At most 255 pieces.
  ErasureCode(unsigned pieces, unsigned needed);

  std::vector<Bytes> encode(const Bytes& message) const;

  /// Rebuilds a message from exactly `needed` pieces, keyed by their numbers.
  Bytes decode(const std::map<unsigned, Bytes>& pieces, std::size_t message_size) const;

 private:
  std::vector<Bytes> multiply(Bytes matrix, std::vector<Bytes> blocks) const;

  unsigned needed_;
  Bytes matrix_;  // a row for each piece
};

}  // namespace flitwave
