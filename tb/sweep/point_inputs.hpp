// The short form of a resolved scenario, which a sweep copies, hashes and stores for each of its points.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "flitwave/tb/scenario/scenario.hpp"
#include "flitwave/tb/sweep/folder.hpp"

namespace flitwave {

/// The text of each file of long lists, by its name in `kInputsFolder`.
using SharedLists = std::map<std::string, std::string>;

/// As JSON. Long lists, such as packets and edges, move to a file in `lists`, which the result extends.
std::string abridged_scenario(const Scenario& scenario, SharedLists& lists);

/// Undoes `abridged_scenario`, giving text that can be read from any folder. Throws InputError if the file of
/// lists is gone or damaged.
std::string whole_scenario(const std::string& abridged, const std::filesystem::path& sweep_folder);

/// An absolute path as text that JSON can hold: itself if it is UTF-8, and otherwise a file:// URL.
std::string path_as_text(const std::filesystem::path& path);
std::filesystem::path path_from_text(const std::string& text);

/// The key by which resolved traffic names a file that each point reads again, or null.
const char* traffic_file_key(const Json& traffic);

}  // namespace flitwave
