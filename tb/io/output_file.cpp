#include "flitwave/tb/io/output_file.hpp"

#include <cerrno>
#include <cstring>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

#include "flitwave/tb/io/input_error.hpp"

namespace flitwave {

namespace fs = std::filesystem;

OutputFile::OutputFile(const fs::path& path) : name_(path) {
  std::error_code error;
  const fs::file_status existing = fs::status(path, error);
  const bool names_a_stream = path.string().starts_with("/dev/std") || path.string().starts_with("/dev/fd/");
  if (path == "-") {
    file_ = stdout;
  } else if (path.empty() || names_a_stream || (fs::exists(existing) && !fs::is_regular_file(existing))) {
    file_ = std::fopen(path.c_str(), "ae");
  } else {
    if (fs::exists(existing) && access(path.c_str(), W_OK) != 0) fail(errno);
    target_ = fs::weakly_canonical(path, error);  // write through a symbolic link, not over it
    if (error) fail(error.value());
    staging_ = target_.parent_path() / fmt::format(".{:.200}.{}.part", target_.filename().string(), getpid());
    file_ = std::fopen(staging_.c_str(), "we");
    if (file_ != nullptr && fs::exists(existing)) fs::permissions(staging_, existing.permissions(), error);
  }
  if (file_ == nullptr) fail(errno);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr && file_ != stdout) std::fclose(file_);
  if (!staging_.empty()) unlink(staging_.c_str());
}

void OutputFile::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), file_) != text.size()) fail(errno);
}

void OutputFile::flush() {
  if (std::fflush(file_) != 0) fail(errno);
}

void OutputFile::commit() {
  std::FILE* const file = std::exchange(file_, nullptr);
  if ((file == stdout ? std::fflush(file) : std::fclose(file)) != 0) fail(errno);
  if (!staging_.empty() && std::rename(staging_.c_str(), target_.c_str()) != 0) fail(errno);
  staging_.clear();
}

void OutputFile::fail(int error) const {
  throw InputError(fmt::format("cannot write {}: {}", name_ == "-" ? "standard output" : name_.string(),
                               std::strerror(error)));
}

void write_file(const fs::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace flitwave
