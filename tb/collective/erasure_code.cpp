#include "flitwave/tb/collective/erasure_code.hpp"

#include <algorithm>
#include <stdexcept>

#include <isa-l/erasure_code.h>

namespace flitwave {
namespace {

std::vector<std::uint8_t*> starts_of(std::vector<Bytes>& blocks) {
  std::vector<std::uint8_t*> starts(blocks.size());
  std::ranges::transform(blocks, starts.begin(), [](Bytes& block) { return block.data(); });
  return starts;
}

}  // namespace

// Any square part of a Cauchy matrix can be inverted, which is not so of ISA-L's Vandermonde one.
ErasureCode::ErasureCode(unsigned pieces, unsigned needed)
    : needed_(needed), matrix_(std::size_t{pieces} * needed) {
  gf_gen_cauchy1_matrix(matrix_.data(), static_cast<int>(pieces), static_cast<int>(needed));
}

std::vector<Bytes> ErasureCode::encode(const Bytes& message) const {
  const std::size_t size = (message.size() + needed_ - 1) / needed_;
  std::vector<Bytes> blocks(needed_, Bytes(size));
  for (std::size_t at = 0; at < message.size(); at += size)
    std::copy_n(&message[at], std::min(size, message.size() - at), blocks[at / size].begin());
  return multiply(matrix_, std::move(blocks));
}

Bytes ErasureCode::decode(const std::map<unsigned, Bytes>& pieces, std::size_t message_size) const {
  Bytes rows;
  std::vector<Bytes> blocks;
  for (const auto& [number, piece] : pieces) {
    std::ranges::copy(std::span(matrix_).subspan(std::size_t{number} * needed_, needed_),
                      std::back_inserter(rows));
    blocks.push_back(piece);
  }
  Bytes inverse(rows.size());
  if (pieces.size() != needed_ ||
      gf_invert_matrix(rows.data(), inverse.data(), static_cast<int>(needed_)) != 0)
    throw std::logic_error("these pieces cannot rebuild a message");
  Bytes message;
  for (const Bytes& block : multiply(std::move(inverse), std::move(blocks)))
    message.insert(message.end(), block.begin(), block.end());
  message.resize(message_size);
  return message;
}

std::vector<Bytes> ErasureCode::multiply(Bytes matrix, std::vector<Bytes> blocks) const {
  constexpr std::size_t kTableBytes = 32;  // for each coefficient
  const auto columns = static_cast<int>(needed_);
  const auto rows = static_cast<int>(matrix.size() / needed_);
  Bytes tables(kTableBytes * matrix.size());
  ec_init_tables(columns, rows, matrix.data(), tables.data());
  std::vector<Bytes> products(matrix.size() / needed_, Bytes(blocks.front().size()));
  ec_encode_data(static_cast<int>(blocks.front().size()), columns, rows, tables.data(),
                 starts_of(blocks).data(), starts_of(products).data());
  return products;
}

}  // namespace flitwave
