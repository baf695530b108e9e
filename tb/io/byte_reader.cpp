#include "flitwave/tb/io/byte_reader.hpp"

#include <array>
#include <cerrno>
#include <cstring>
#include <new>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"

namespace flitwave {
namespace {

constexpr std::size_t kBlockBytes = 65'536;

}  // namespace

void refuse_packed_file(std::string_view name, std::string_view start) {
  struct Packing {
    std::string_view signature;
    std::string_view advice;
  };
  constexpr auto kPackings = std::to_array<Packing>({
      {"\x1F\x8B", "compressed with gzip; decompress it with 'gzip -d'"},
      {"BZh", "compressed with bzip2; decompress it with 'bzip2 -d'"},
      {"\3757zXZ", "compressed with xz; decompress it with 'xz -d'"},
      {"\x28\xB5\x2F\xFD", "compressed with zstd; decompress it with 'zstd -d'"},
      {"\x04\x22\x4D\x18", "compressed with lz4; decompress it with 'lz4 -d'"},
      {"7z\xBC\xAF", "a 7z archive; extract it"},
      {"PK\x03\x04", "a zip archive or a spreadsheet; extract it, or save the sheet as CSV"},
  });
  for (const auto& [signature, advice] : kPackings) {
    if (start.starts_with(signature)) throw InputError(fmt::format("{}: this file is {}", name, advice));
  }
}

ByteReader::ByteReader(const std::filesystem::path& path)
    : name_(path.string()), file_(path, std::ios::binary) {
  read_block();
  compressed_ = block_.starts_with("BZh");
  if (!compressed_) refuse_packed_file(name_, block_);
  if (std::error_code unknown; block_.empty() && std::filesystem::is_fifo(path, unknown))
    throw InputError(fmt::format("{}: this pipe is empty, or has been read already; use a file", name_));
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
