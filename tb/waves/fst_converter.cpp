#include "flitwave/tb/waves/fst_converter.hpp"

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <span>

#include <fmt/format.h>
#include <glib.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/streams.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

/// An FST file is a chain of blocks: a type byte, then a big-endian length that counts itself. The hierarchy
/// is written last.
bool is_whole_fst(const fs::path& path) {
  constexpr std::string_view kHierarchyTypes = "\x04\x06\x07";
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  std::ifstream file(path, std::ios::binary);
  std::array<char, 9> head{};
  for (std::uintmax_t at = 0; at != size;) {
    if (!file.seekg(static_cast<std::streamoff>(at)).read(head.data(), head.size())) return false;
    std::uint64_t length = 0;
    for (const char byte : std::span(head).subspan(1))
      length = length << 8U | static_cast<unsigned char>(byte);
    if (length < sizeof length || length >= size - at) return false;
    at += 1 + length;
  }
  return kHierarchyTypes.find(head[0]) != std::string_view::npos;
}

fs::path make_temporary_folder() {
  std::string folder = fmt::format("{}/flitwave-XXXXXX", g_get_tmp_dir());
  if (mkdtemp(folder.data()) == nullptr)
    throw InputError(fmt::format("cannot make a temporary folder for vcd2fst: {}", std::strerror(errno)));
  return folder;
}

Subprocess start_vcd2fst(const fs::path& output) {
  if (is_on_path("vcd2fst")) return Subprocess({"vcd2fst", "-v", "-", "-f", output});
  throw InputError(
      "an .fst waveform needs vcd2fst, which is not on the PATH. Install gtkwave, or ask for a .vcd");
}

}  // namespace

// The remover waits for its standard input to close, which happens however this process ends.
FstConverter::TemporaryFolder::TemporaryFolder()
    : path(make_temporary_folder()),
      remover({"/bin/sh", "-c", R"(trap '' TERM; read -r _; command -p rm -rf -- "$0")", path}) {}

FstConverter::TemporaryFolder::~TemporaryFolder() {
  remover.close_input();
  remover.wait();
}

FstConverter::FstConverter() : converter_(start_vcd2fst(file_)) {}

void FstConverter::write(std::string_view vcd) {
  if (!converter_.write(vcd)) fail();
}

void FstConverter::finish(OutputFile& target) {
  if (!converter_.close_input()) fail();
  converter_.wait();
  if (converter_.status() != 0 || !is_whole_fst(file_)) fail();
  std::ifstream file(file_, std::ios::binary);
  std::array<char, 65'536> block;
  while (file.read(block.data(), block.size()).gcount() > 0)
    target.write({block.data(), static_cast<std::size_t>(file.gcount())});
}

void FstConverter::fail() const {
  tell_user(converter_.output());
  throw InputError(
      fmt::format("cannot write the waveform: vcd2fst did not finish its file in {}; is that disk "
                  "full? TMPDIR chooses another, and a .vcd needs none",
                  g_get_tmp_dir()));
}

}  // namespace flitwave
