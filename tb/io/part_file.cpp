#include "flitwave/tb/io/part_file.hpp"

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <map>
#include <vector>

#include <fcntl.h>
#include <fmt/format.h>
#include <glib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "flitwave/tb/io/descriptor.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

constexpr const char* kHostAttribute = "user.flitwave.host";

bool is_marked_by_this_host(int descriptor) {
  std::string host(HOST_NAME_MAX, '\0');
  const ssize_t size = fgetxattr(descriptor, kHostAttribute, host.data(), host.size());
  return size >= 0 && host.substr(0, size) == g_get_host_name();
}

fs::path part_path(const fs::path& target, std::int64_t process) {
  constexpr std::size_t kMostNameBytes = 200;
  return target.parent_path() /
         fmt::format(".{}.{}.part", target.filename().string().substr(0, kMostNameBytes), process);
}

/// The process id in a part file's name, or 0 for any other name.
pid_t writer_of(const fs::path& file) {
  const std::string number = file.stem().extension();
  if (!file.filename().string().starts_with('.') || file.extension() != ".part" || number.empty()) return 0;
  return static_cast<pid_t>(parse_integer(number.substr(1)).value_or(0));
}

/// Each folder is listed once, as a sweep writes thousands of files to one.
const std::vector<fs::path>& part_files_in(const fs::path& folder) {
  static std::map<fs::path, std::vector<fs::path>> listings;
  const auto [listing, is_new] = listings.try_emplace(folder);
  if (!is_new) return listing->second;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
       entry.increment(error)) {
    if (writer_of(*entry) > 0 && entry->is_regular_file(error)) listing->second.push_back(*entry);
  }
  return listing->second;
}

/// A file without this host's mark, as where the file system keeps no attributes, is removed only by a run
/// that writes the same target, and only if its process is gone.
void remove_if_abandoned(const fs::path& file, const fs::path& target) {
  const Descriptor opened(open(file.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
  const bool marked = is_marked_by_this_host(opened.get());
  const pid_t writer = writer_of(file);
  const bool gone = writer == getpid() || (kill(writer, 0) != 0 && errno == ESRCH);
  if ((marked || (gone && file == part_path(target, writer))) && flock(opened.get(), LOCK_SH | LOCK_NB) == 0)
    unlink(file.c_str());
}

}  // namespace

PartFile create_part_file(const fs::path& target) {
  const fs::path whole = fs::absolute(target);
  for (const fs::path& file : part_files_in(whole.parent_path())) remove_if_abandoned(file, whole);

  // A process in another container, or on another machine, may have the same id.
  for (std::int64_t number = getpid();; ++number) {
    PartFile part{part_path(whole, number)};
    part.descriptor = open(part.path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (part.descriptor < 0 && errno == EEXIST) continue;
    if (part.descriptor < 0) return part;
    const std::string_view host = g_get_host_name();
    if (flock(part.descriptor, LOCK_EX) == 0)
      fsetxattr(part.descriptor, kHostAttribute, host.data(), host.size(), 0);
    if (struct stat status{}; stat(target.c_str(), &status) == 0)
      fchmod(part.descriptor, status.st_mode & ALLPERMS);
    return part;
  }
}

int rename_part_file(const PartFile& part, const fs::path& target) {
  fremovexattr(part.descriptor, kHostAttribute);
  if (close(dup(part.descriptor)) != 0) return errno;  // NFS reports a full disk only on a close
  return std::rename(part.path.c_str(), target.c_str()) == 0 ? 0 : errno;
}

}  // namespace flitwave
