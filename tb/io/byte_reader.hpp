// The bytes of a file, decompressed if it is bzip2 of one stream or many. It is read once, so a pipe will do.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include <boost/crc.hpp>
#include <bzlib.h>

namespace flitwave {

/// Throws InputError, naming the tool that unpacks it, if a file that begins with `start` is compressed or an
/// archive. Its bytes would otherwise be blamed as bad text.
void refuse_packed_file(std::string_view name, std::string_view start);

/// Every failure throws InputError.
class ByteReader {
 public:
  static constexpr int kEnd = -1;

  explicit ByteReader(const std::filesystem::path& path);
  ByteReader(const ByteReader&) = delete;
  ByteReader& operator=(const ByteReader&) = delete;
  ~ByteReader();

  const std::string& name() const { return name_; }

  /// How many bytes have been taken.
  std::uint64_t position() const { return position_; }

  /// Some of the coming bytes, untaken; none at the end. At the start there are enough to tell the format by.
  std::string_view ahead() {
    if (ahead_.empty()) refill();
    return ahead_;
  }

  int peek() { return ahead().empty() ? kEnd : static_cast<unsigned char>(ahead_.front()); }

  int take() {
    const int byte = peek();
    if (byte == kEnd) return kEnd;
    ahead_.remove_prefix(1);
    ++position_;
    return byte;
  }

  /// Once all is taken: the CRC-64/XZ of it, in hexadecimal.
  std::string hash() const;

 private:
  static constexpr std::uint64_t kAllOnes = ~std::uint64_t{0};

  void refill();
  void read_block();
  std::string_view decompress();

  std::string name_;
  std::ifstream file_;
  std::string block_;  // as it is in the file
  std::size_t block_used_ = 0;
  std::uint64_t block_start_ = 0;
  bool compressed_ = false;
  bz_stream stream_{};  // it has a `state` while inside a stream
  std::string decompressed_;
  std::string_view ahead_;
  std::uint64_t position_ = 0;
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, kAllOnes, kAllOnes, true, true> crc_;
};

}  // namespace flitwave
