#include "flitwave/tb/plugin/library.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/mman.h>

#include "flitwave/tb/io/checksum.hpp"
#include "flitwave/tb/io/streams.hpp"

namespace flitwave {

PluginLibrary::PluginLibrary(const std::filesystem::path& path) : culprit_{path.string()} {
  if (const char* const forbidden = std::getenv(kNoPluginsVariable); forbidden != nullptr && *forbidden != 0)
    culprit_.fail(fmt::format("may not be loaded, because {} is set", kNoPluginsVariable));
  read(path);
  check();
  hash_ = digest(bytes_);
}

void PluginLibrary::read(const std::filesystem::path& path) {
  constexpr std::uintmax_t kMostMegabytes = 1024;
  std::error_code error;
  if (const auto status = std::filesystem::status(path, error); !error && !is_regular_file(status))
    culprit_.fail("is not a regular file");
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) culprit_.fail(fmt::format("cannot be read: {}", error.message()));
  if (size > kMostMegabytes << 20U) culprit_.fail(fmt::format("is over the limit of {} MB", kMostMegabytes));
  std::ifstream file(path, std::ios::binary);
  if (!file) culprit_.fail(fmt::format("cannot be read: {}", std::strerror(errno)));
  bytes_.resize(size);
  bytes_.resize(file.read(bytes_.data(), std::ssize(bytes_)).gcount());
}

void PluginLibrary::check() const {
  ElfW(Ehdr) header{};
  if (bytes_.size() < sizeof header || !bytes_.starts_with(ELFMAG))
    culprit_.fail("is not a shared library; build one with flitwave_add_plugin");
  // The loader would crash on a file that is cut short. The table of sections is the last thing in it.
  std::memcpy(&header, bytes_.data(), sizeof header);
  if (header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize > bytes_.size())
    culprit_.fail("is cut short; build or copy it again");

  constexpr std::string_view kOpening = FLITWAVE_STAMP_OPENING;
  const std::size_t at = bytes_.find(kOpening);
  const std::string_view stamp = at == std::string::npos ? "" : bytes_.c_str() + at + kOpening.size();
  if (stamp.empty()) culprit_.fail("is not a Flitwave plug-in: it has no FLITWAVE_PLUGIN function");
  if (stamp == FLITWAVE_STAMP) return;
  constexpr std::size_t kLongestStamp = 100;
  culprit_.fail(
      fmt::format("was built for another version or ABI, Flitwave {}, and this is {}; "
                  "build it again against this program's package",
                  stamp.substr(0, kLongestStamp), FLITWAVE_STAMP));
}

/// Loads a copy in memory, so that the code which runs is that which was hashed, whatever becomes of the
/// file. The copy stays open: the loader tells libraries apart by their paths, and a debugger reads it there.
void* PluginLibrary::open_copy() const {
  const int copy = memfd_create("flitwave-plugin", MFD_CLOEXEC);
  if (const int error = copy < 0 ? errno : write_fully(copy, bytes_); error != 0)
    culprit_.fail(fmt::format("cannot be copied into memory: {}", std::strerror(error)));
  std::error_code reported_by_the_loader;
  const std::string path =
      std::filesystem::weakly_canonical("/proc/self/fd", reported_by_the_loader) / std::to_string(copy);
  // A global's constructor may throw through dlopen, whose declaration says that nothing can.
  void* (*const volatile may_throw)(const char*, int) = dlopen;
  void* const handle = culprit_.guard([&] { return may_throw(path.c_str(), RTLD_NOW | RTLD_LOCAL); });
  if (handle != nullptr) return handle;
  std::string_view cause = dlerror();
  if (cause.starts_with(path + ": ")) cause.remove_prefix(path.size() + 2);
  culprit_.fail(fmt::format("cannot be loaded: {}", cause));
}

Plugin PluginLibrary::load() const {
  static std::map<std::string, void*> loaded;  // by hash; never closed, as what they made may live on
  void*& handle = loaded[hash_];
  if (handle == nullptr) handle = open_copy();
  auto* const offer = reinterpret_cast<void (*)(Plugin&)>(dlsym(handle, "flitwave_plugin"));
  if (offer == nullptr) culprit_.fail("does not export its FLITWAVE_PLUGIN function");
  Plugin plugin;
  culprit_.guard([&] { offer(plugin); });
  if (plugin.routings.empty() && plugin.allocators.empty() && plugin.patterns.empty())
    culprit_.fail("adds no routing, allocator or pattern");
  return plugin;
}

}  // namespace flitwave
