#include "flitwave/tb/trace/spool.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <glib.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/streams.hpp"

namespace flitwave {
namespace {

[[noreturn]] void scratch_failed(int error) {
  throw InputError(
      fmt::format("cannot keep a temporary file in {} (TMPDIR): {}", g_get_tmp_dir(), std::strerror(error)));
}

}  // namespace

ScratchFile::ScratchFile() {
  std::string name = fmt::format("{}/flitwave-XXXXXX", g_get_tmp_dir());
  file_ = Descriptor(mkostemp(name.data(), O_CLOEXEC));
  if (file_.get() < 0) scratch_failed(errno);
  unlink(name.c_str());
}

void ScratchFile::append(std::span<const std::byte> bytes) const {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (const int error = write_fully(file_.get(), text); error != 0) scratch_failed(error);
}

void ScratchFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  const ssize_t got = pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (got != std::ssize(bytes)) scratch_failed(got < 0 ? errno : EIO);
}

}  // namespace flitwave
