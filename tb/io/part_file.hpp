// The hidden file, .NAME.PID.part, in which an output grows until it is whole.
//
// Its writer holds a lock on it, which ends with the process however that dies. An extended attribute names
// the writer's host. That tells the file from other programs' files, and from those of other hosts, whose
// locks a shared file system may not show.
#pragma once

#include <filesystem>

namespace flitwave {

struct PartFile {
  std::filesystem::path path;
  int descriptor = -1;  // holds the lock; negative, with `errno` set, if the file could not be made
};

/// Makes the file beside `target`, with any permissions that the target has. First it removes those that
/// killed runs left in that folder.
PartFile create_part_file(const std::filesystem::path& target);

/// Puts the file in the target's place, still locked. Returns 0 or an error number.
int rename_part_file(const PartFile& part, const std::filesystem::path& target);

}  // namespace flitwave
