#include "flitwave/tb/io/memory_limit.hpp"

#include <algorithm>
#include <fstream>
#include <limits>

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

constexpr double kNoMemoryLimit = std::numeric_limits<double>::infinity();

/// The lowest limit in any folder from the mount down to the group. The mount counts, because a container
/// may see its own group there.
double lowest_limit_on_path(fs::path folder, const fs::path& group, const char* file) {
  double least = kNoMemoryLimit;
  for (const fs::path& name : group) {
    if (name == "..") return kNoMemoryLimit;  // the group is outside the mounted tree
    if (name != "/") folder /= name;
    if (double limit = 0; std::ifstream(folder / file) >> limit) least = std::min(least, limit);  // not "max"
  }
  return least;
}

/// Read once, as a sweep loads thousands of scenarios.
double& own_cgroup_limit() {
  static double limit = cgroup_memory_limit("/");
  return limit;
}

}  // namespace

double memory_limit() {
  double least = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      least = std::min(least, static_cast<double>(limit.rlim_cur));
  }
  return std::min(least, own_cgroup_limit());
}

double memory_in_use() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

double cgroup_memory_limit(const fs::path& root) {
  const fs::path mounts = root / "sys/fs/cgroup";
  double least = kNoMemoryLimit;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    if (controllers.empty()) {
      least = std::min(least, lowest_limit_on_path(mounts, group, "memory.max"));
    } else if (std::ranges::count(split(controllers, ','), "memory") > 0) {
      least = std::min(least, lowest_limit_on_path(mounts / "memory", group, "memory.limit_in_bytes"));
    }
  }
  return least;
}

void ignore_cgroup_memory_limit() { own_cgroup_limit() = kNoMemoryLimit; }

}  // namespace flitwave
