#include "flitwave/tb/waves/fst_converter.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <span>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "flitwave/tb/io/input_error.hpp"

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

[[noreturn]] void fail_to_convert(const fs::path& folder) {
  throw InputError(
      fmt::format("cannot write the waveform: vcd2fst did not finish its file in {}; is that disk "
                  "full? TMPDIR chooses another, and a .vcd needs none",
                  folder.parent_path().string()));
}

}  // namespace

FstConverter::FstConverter() {
  std::error_code error;
  std::string folder = (fs::temp_directory_path(error) / "flitwave-XXXXXX").string();
  if (error || mkdtemp(folder.data()) == nullptr) {
    throw InputError(fmt::format("cannot make a temporary folder for vcd2fst: {}",
                                 std::strerror(error ? error.value() : errno)));
  }
  folder_ = folder;
  try {
    start();
  } catch (...) {
    clean_up();
    throw;
  }
}

void FstConverter::start() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw InputError(fmt::format("cannot start vcd2fst: {}", std::strerror(errno)));
  pipe_ = fdopen(ends[1], "w");

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[0], STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP);  // Ctrl-C must not reach it: it has a file to finish

  const std::string output = (folder_ / "dump.fst").string();
  const std::array<const char*, 6> arguments{"vcd2fst", "-v", "-", "-f", output.c_str(), nullptr};
  const int error = posix_spawnp(&converter_, arguments[0], &files, &attributes,
                                 const_cast<char* const*>(arguments.data()), environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  close(ends[0]);
  if (error == 0) return;
  converter_ = 0;
  throw InputError(fmt::format(
      "an .fst waveform needs vcd2fst, which cannot be run: {}. Install gtkwave, or ask for a .vcd",
      std::strerror(error)));
}

FstConverter::~FstConverter() { clean_up(); }

void FstConverter::write(std::string_view vcd) {
  if (std::fwrite(vcd.data(), 1, vcd.size(), pipe_) != vcd.size()) fail_to_convert(folder_);
}

void FstConverter::finish(OutputFile& target) {
  if (!close_and_wait() || !is_whole_fst(folder_ / "dump.fst")) fail_to_convert(folder_);
  std::ifstream file(folder_ / "dump.fst", std::ios::binary);
  std::array<char, 65'536> block;
  while (file.read(block.data(), block.size()).gcount() > 0)
    target.write({block.data(), static_cast<std::size_t>(file.gcount())});
}

/// Returns whether the converter took everything and succeeded.
bool FstConverter::close_and_wait() {
  const bool flushed = pipe_ == nullptr || std::fclose(std::exchange(pipe_, nullptr)) == 0;
  int status = 0;
  if (converter_ != 0) waitpid(std::exchange(converter_, 0), &status, 0);
  return flushed && status == 0;
}

void FstConverter::clean_up() {
  if (converter_ != 0) kill(converter_, SIGKILL);
  close_and_wait();
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

}  // namespace flitwave
