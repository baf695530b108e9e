#include "flitwave/tb/io/byte_reader.hpp"

#include <array>
#include <cerrno>
#include <cstring>

#include <boost/iostreams/filter/bzip2.hpp>
#include <fmt/format.h>
#include <isa-l/crc64.h>

#include "flitwave/tb/io/input_error.hpp"

namespace flitwave {

constexpr std::size_t kBlockBytes = 65'536;

void refuse_packed_file(std::string_view name, std::string_view start) {
  constexpr auto kPackings = std::to_array<std::pair<std::string_view, std::string_view>>({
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

/// Boost's decompressor, together with the source that feeds it from the reader's file.
class ByteReader::Bzip2 {
 public:
  using char_type = char;
  using category = boost::iostreams::source_tag;

  explicit Bzip2(ByteReader& reader) : reader_(reader) {}

  std::string_view decompress() try {
    const std::streamsize size = decompressor_.read(*this, plain_.data(), plain_.size());
    return {plain_.data(), size < 0 ? 0 : static_cast<std::size_t>(size)};
  } catch (const boost::iostreams::bzip2_error& error) {
    const bool cut_short = error.error() == boost::iostreams::bzip2::unexpected_eof;
    throw InputError(fmt::format("{}: byte {}: the bzip2 data is {}", reader_.name_, bytes_fed_,
                                 cut_short ? "cut short" : "damaged at or before this point"));
  }

  /// The decompressor calls this for more input.
  std::streamsize read(char* into, std::streamsize most) {
    const std::size_t size = reader_.read_file(most).copy(into, most);
    bytes_fed_ += size;
    return size == 0 ? kEnd : static_cast<std::streamsize>(size);
  }

 private:
  ByteReader& reader_;
  boost::iostreams::bzip2_decompressor decompressor_;
  std::array<char, kBlockBytes> plain_;
  std::uint64_t bytes_fed_ = 0;
};

ByteReader::ByteReader(const std::filesystem::path& path)
    : name_(path.string()), file_(path, std::ios::binary) {
  read_block();
  if (block_.starts_with("BZh")) bzip2_ = std::make_unique<Bzip2>(*this);
  if (!bzip2_) refuse_packed_file(name_, block_);
  if (std::error_code unknown; block_.empty() && std::filesystem::is_fifo(path, unknown))
    throw InputError(fmt::format("{}: this pipe is empty, or has been read already; use a file", name_));
}

ByteReader::~ByteReader() = default;

std::string ByteReader::hash() const { return fmt::format("{:016x}", crc_); }

void ByteReader::refill() {
  ahead_ = bzip2_ ? bzip2_->decompress() : read_file(kBlockBytes);
  crc_ = crc64_ecma_refl(crc_, reinterpret_cast<const unsigned char*>(ahead_.data()), ahead_.size());
}

std::string_view ByteReader::read_file(std::size_t most) {
  if (unread_.empty()) read_block();
  const std::string_view bytes = unread_.substr(0, most);
  unread_.remove_prefix(bytes.size());
  return bytes;
}

void ByteReader::read_block() {
  block_.resize(kBlockBytes);
  block_.resize(file_.read(block_.data(), kBlockBytes).gcount());
  if (!file_ && !file_.eof())
    throw InputError(fmt::format("cannot read {}: {}", name_, std::strerror(errno)));
  unread_ = block_;
}

}  // namespace flitwave
