// Runs Verilator, Yosys and OpenSTA, and keeps what takes them long to make.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace flitwave {

/// Throws InputError, naming the Debian package, unless the program is on the PATH.
void require_tool(const std::string& program, std::string_view package);

/// Returns what the program printed. Throws InputError, with the end of that, unless it succeeded. `files`
/// are as for Subprocess.
std::string run_tool(const std::vector<std::string>& words, const std::filesystem::path& folder,
                     const std::vector<std::string_view>& files = {});

/// The message for a tool that printed `output` and failed.
std::string tool_failure(std::string_view what, std::string_view output);

/// A temporary folder, removed with its contents.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Throws InputError.
std::string read_whole_file(const std::filesystem::path& path);

/// The file in the user's cache that holds what `make` returns for these inputs. Of several processes that
/// want the same, one makes it and the others wait.
std::filesystem::path cached_file(std::string_view inputs, std::string_view extension,
                                  const std::function<std::string()>& make);

}  // namespace flitwave
