#include "flitwave/tb/io/output_file.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <set>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/streams.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

std::set<fs::path>& staging_files() {
  static std::set<fs::path> files;
  return files;
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : name_(is_standard_output(path) ? "standard output" : path) {
  if (is_standard_output(path)) {
    descriptor_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  } else if (is_stream(path)) {
    descriptor_ = open_stream(path);
  } else {
    open_beside_target();
  }
  if (descriptor_ < 0) fail(errno);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!staging_.empty()) unlink(staging_.c_str());
  staging_files().erase(staging_);
}

void OutputFile::remove_all_unfinished() {
  for (const fs::path& file : staging_files()) unlink(file.c_str());
}

void OutputFile::open_beside_target() {
  constexpr mode_t kReadAndWrite = 0666;
  std::error_code error;
  const fs::file_status existing = fs::status(name_, error);
  if (name_.empty()) fail(ENOENT);
  if (fs::is_directory(existing)) fail(EISDIR);
  if (fs::exists(existing) && access(name_.c_str(), W_OK) != 0) fail(errno);
  target_ = fs::weakly_canonical(name_, error);  // write through a symbolic link, not over it
  if (error) fail(error.value());
  staging_ = target_.parent_path() / fmt::format(".{:.200}.{}.part", target_.filename().string(), getpid());
  staging_files().insert(staging_);
  descriptor_ = open(staging_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, kReadAndWrite);
  if (descriptor_ >= 0 && fs::exists(existing)) fs::permissions(staging_, existing.permissions(), error);
}

void OutputFile::write(std::string_view text) {
  constexpr std::size_t kBufferBytes = 16'384;
  if (unwritten_.size() + text.size() > kBufferBytes) flush();
  if (text.size() > kBufferBytes) return send(text);
  unwritten_ += text;
}

void OutputFile::flush() {
  send(unwritten_);
  unwritten_.clear();
}

void OutputFile::send(std::string_view text) {
  const int error = cut_short_ ? 0 : write_fully(descriptor_, text);
  if (error == 0) return;
  if (error != EINTR) fail(error);
  cut_short_ = true;
  warn_user(fmt::format("{} is cut short, as nothing is reading it", name_.string()));
}

void OutputFile::commit() {
  flush();
  if (close(std::exchange(descriptor_, -1)) != 0) fail(errno);
  if (!staging_.empty() && std::rename(staging_.c_str(), target_.c_str()) != 0) fail(errno);
  staging_files().erase(staging_);
  staging_.clear();
}

void OutputFile::fail(int error) const {
  throw InputError(fmt::format("cannot write {}: {}", name_.string(), std::strerror(error)));
}

void write_file(const fs::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace flitwave
