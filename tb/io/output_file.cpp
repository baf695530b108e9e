#include "flitwave/tb/io/output_file.hpp"

#include <cerrno>
#include <cstring>
#include <set>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/streams.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> open_part_files;

}  // namespace

OutputFile::OutputFile(const fs::path& path) : name_(is_standard_output(path) ? "standard output" : path) {
  if (is_standard_output(path)) {
    file_.descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  } else if (is_stream(path)) {
    file_.descriptor = open_stream(path);
  } else {
    open_beside_target();
  }
  if (file_.descriptor < 0) fail(errno);
}

OutputFile::~OutputFile() { discard(); }

void OutputFile::discard() {
  if (!file_.path.empty()) unlink(file_.path.c_str());
  if (file_.descriptor >= 0) close(file_.descriptor);
  open_part_files.erase(file_.path);
  file_ = {};
}

void OutputFile::remove_all_unfinished() {
  for (const fs::path& file : open_part_files) unlink(file.c_str());
}

void OutputFile::open_beside_target() {
  std::error_code error;
  const fs::file_status existing = fs::status(name_, error);
  if (name_.empty()) fail(ENOENT);
  if (fs::is_directory(existing)) fail(EISDIR);
  if (fs::exists(existing) && access(name_.c_str(), W_OK) != 0) fail(errno);
  target_ = fs::weakly_canonical(name_, error);  // write through a symbolic link, not over it
  if (error) fail(error.value());
  file_ = create_part_file(target_);
  if (file_.descriptor >= 0) open_part_files.insert(file_.path);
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
  const int error = cut_short_ || failure_ ? 0 : write_fully(file_.descriptor, text);
  if (error == 0) return;
  if (error != EINTR) return give_up(message_for(error), error);
  cut_short_ = true;
  warn_user(fmt::format("{} is cut short, as nothing is reading it", name_.string()));
}

void OutputFile::give_up(const std::string& message, int error) {
  if (failure_) return;
  failure_ = message;
  discard();  // the space that this frees may let the other outputs finish
  if (!carry_on_ || !carry_on_(message, error)) throw InputError(message);
}

void OutputFile::commit() {
  flush();
  if (failure_) throw InputError(*failure_);
  if (!file_.path.empty()) {
    if (const int error = rename_part_file(file_, target_); error != 0) fail(error);
    open_part_files.erase(std::exchange(file_.path, {}));
  }
  if (close(std::exchange(file_.descriptor, -1)) != 0) fail(errno);
}

std::string OutputFile::message_for(int error) const {
  return fmt::format("cannot write {}: {}", name_.string(), std::strerror(error));
}

void OutputFile::fail(int error) const { throw InputError(message_for(error)); }

void commit_together(std::deque<OutputFile>& files) {
  for (OutputFile& file : files) {
    file.flush();
    if (file.failure()) throw InputError(*file.failure());
  }
  for (OutputFile& file : files) file.commit();
}

void write_file(const fs::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace flitwave
