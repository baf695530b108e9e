#include "flitwave/tb/io/byte_reader.hpp"

#include <cerrno>
#include <cstring>
#include <new>

#include <fmt/core.h>

#include "flitwave/tb/io/input_error.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kBlockBytes = 65'536;

}  // namespace

ByteReader::ByteReader(const std::filesystem::path& path)
    : name_(path.string()), file_(path, std::ios::binary) {
  read_block();
  compressed_ = block_.starts_with("BZh");
}

ByteReader::~ByteReader() { BZ2_bzDecompressEnd(&stream_); }

std::string ByteReader::hash() const { return fmt::format("{:016x}", crc_.checksum()); }

void ByteReader::refill() {
  if (compressed_) {
    ahead_ = decompress();
  } else {
    if (block_used_ == block_.size()) read_block();
    ahead_ = block_;
    block_used_ = block_.size();
  }
  crc_.process_bytes(ahead_.data(), ahead_.size());
}

void ByteReader::read_block() {
  block_start_ += block_.size();
  block_used_ = 0;
  block_.resize(kBlockBytes);
  file_.read(block_.data(), kBlockBytes);
  block_.resize(file_.gcount());
  if (!file_ && !file_.eof())
    throw InputError(fmt::format("cannot read {}: {}", name_, std::strerror(errno)));
}

std::string_view ByteReader::decompress() {
  const auto fail = [this](std::string_view how) {
    throw InputError(
        fmt::format("{}: byte {}: the bzip2 data is {}", name_, block_start_ + block_used_, how));
  };
  decompressed_.resize(kBlockBytes);
  std::size_t filled = 0;
  while (filled < kBlockBytes) {
    if (block_used_ == block_.size()) read_block();
    if (stream_.state == nullptr) {
      if (block_.empty()) break;
      if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
    }
    stream_.next_in = block_.data() + block_used_;
    stream_.avail_in = static_cast<unsigned>(block_.size() - block_used_);
    stream_.next_out = decompressed_.data() + filled;
    stream_.avail_out = static_cast<unsigned>(kBlockBytes - filled);
    const int status = BZ2_bzDecompress(&stream_);
    block_used_ = block_.size() - stream_.avail_in;
    filled = kBlockBytes - stream_.avail_out;
    if (status == BZ_STREAM_END) {
      BZ2_bzDecompressEnd(&stream_);
    } else if (status != BZ_OK) {
      fail("damaged at or before this point");
    } else if (block_.empty() && filled < kBlockBytes) {
      fail("cut short");
    }
  }
  return {decompressed_.data(), filled};
}

}  // namespace flitwave
