#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>

namespace flitwave {

/// Holds a sweep's folder for this process alone, for as long as it lives.
class FolderClaim {
 public:
  /// Makes the folder if need be, and waits for any other sweep in it to end. Throws InputError if a sweep
  /// would overwrite a file that no sweep made, or if the folder is of another format.
  explicit FolderClaim(const std::filesystem::path& folder);

 private:
  void lock(const std::filesystem::path& folder) const;

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> marker_{nullptr, std::fclose};
};

}  // namespace flitwave
