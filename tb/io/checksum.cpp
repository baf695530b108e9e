#include "flitwave/tb/io/checksum.hpp"

#include <array>
#include <fstream>

#include <fmt/format.h>
#include <glib.h>
#include <isa-l/crc64.h>

#include "flitwave/tb/io/input_error.hpp"

namespace flitwave {

std::string digest(std::string_view text) {
  g_autofree const char* hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text.data(), std::ssize(text));
  return hash;
}

std::string file_checksum(const std::filesystem::path& path) {
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return "";
  std::ifstream file(path, std::ios::binary);
  std::array<char, 65'536> block;
  std::uint64_t crc = 0;
  while (file.read(block.data(), block.size()).gcount() > 0)
    crc = crc64_ecma_refl(crc, reinterpret_cast<const unsigned char*>(block.data()), file.gcount());
  return file.eof() ? fmt::format("{:016x}", crc) : "";
}

const std::string& program_checksum() {
  static const std::string kChecksum = file_checksum("/proc/self/exe");
  if (kChecksum.empty()) throw InputError("cannot read /proc/self/exe, to tell this build from others");
  return kChecksum;
}

}  // namespace flitwave
