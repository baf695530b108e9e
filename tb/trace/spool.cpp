#include "flitwave/tb/trace/spool.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "flitwave/tb/io/input_error.hpp"

namespace flitwave {
namespace {

std::string scratch_folder() {
  const char* const folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

[[noreturn]] void scratch_failed(int error) {
  throw InputError(
      fmt::format("cannot keep a temporary file in {} (TMPDIR): {}", scratch_folder(), std::strerror(error)));
}

}  // namespace

ScratchFile::ScratchFile() {
  std::string name = scratch_folder() + "/flitwave-XXXXXX";
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) scratch_failed(errno);
  unlink(name.c_str());
}

ScratchFile::~ScratchFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void ScratchFile::append(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0) scratch_failed(errno);
    bytes = bytes.subspan(written);
  }
}

void ScratchFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  const ssize_t got = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (got != std::ssize(bytes)) scratch_failed(got < 0 ? errno : EIO);
}

}  // namespace flitwave
