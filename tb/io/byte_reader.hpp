// The bytes of a file, decompressed if it is bzip2 of one stream or many. It is read once, so a pipe will do.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>

namespace flitwave {

/// Throws InputError, naming the tool that unpacks it, if a file that begins with `start` is compressed or an
/// archive. Its bytes would otherwise be blamed as bad text.
void refuse_packed_file(std::string_view name, std::string_view start);

/// Every failure throws InputError.
class ByteReader {
 public:
  static constexpr int kEnd = -1;

  explicit ByteReader(const std::filesystem::path& path);
  ~ByteReader();

  const std::string& name() const { return name_; }

  /// How many bytes have been taken.
  std::uint64_t position() const { return position_; }

  /// Some of the next bytes, without taking them; none at the end. The first call gives up to 64 kB.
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

  /// The CRC-64/XZ of the contents, in hexadecimal. Call it after the last byte is taken.
  std::string hash() const;

 private:
  class Bzip2;

  void refill();
  std::string_view read_file(std::size_t most);
  void read_block();

  std::string name_;
  std::ifstream file_;
  std::string block_;             // as it is in the file
  std::string_view unread_;       // the end of that block
  std::unique_ptr<Bzip2> bzip2_;  // null for a plain file
  std::string_view ahead_;
  std::uint64_t position_ = 0;
  std::uint64_t crc_ = 0;
};

}  // namespace flitwave
