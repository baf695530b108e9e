// How much memory this process may have, and how much it has. All are in bytes.
#pragma once

#include <filesystem>

namespace flitwave {

/// The least of the machine's memory, the process's own limits and those of its control groups.
double memory_limit();

/// What the heap holds now.
double memory_in_use();

/// The least limit on this process's control group and those above it, of version 1 or 2; infinity if there
/// is none. `root` holds proc/ and sys/.
double cgroup_memory_limit(const std::filesystem::path& root);

/// For a process that only checks scenarios for other machines to run, since a cluster's login node often
/// has a lower limit than they do.
void ignore_cgroup_memory_limit();

}  // namespace flitwave
