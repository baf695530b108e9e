#include "flitwave/tb/rtl/tools.hpp"

#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <glib.h>
#include <sys/file.h>

#include "flitwave/tb/io/checksum.hpp"
#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/subprocess.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {

namespace fs = std::filesystem;

void require_tool(const std::string& program, std::string_view package) {
  if (!is_on_path(program))
    throw InputError(fmt::format("this needs the program {}: install the package {}", program, package));
}

std::string tool_failure(std::string_view what, std::string_view output) {
  constexpr std::ptrdiff_t kLinesShown = 12;
  std::vector<std::string> lines = split(trim(output), '\n');
  const auto first_error = std::ranges::find_if(
      lines, [](const std::string& line) { return canonical_name(line).find("error") != std::string::npos; });
  lines.erase(lines.begin(), first_error != lines.end()
                                 ? first_error
                                 : lines.end() - std::min(kLinesShown, std::ssize(lines)));
  lines.resize(std::min(kLinesShown, std::ssize(lines)));
  std::ranges::transform(lines, lines.begin(), printable);
  return fmt::format("{}\n  {}", what, fmt::join(lines, "\n  "));
}

std::string run_tool(const std::vector<std::string>& words, const fs::path& folder,
                     const std::vector<std::string_view>& files) {
  Subprocess tool(words, files, folder);
  tool.close_input();
  tool.wait(stop_requested);
  tool.terminate();
  if (stop_requested()) throw Interrupted(fmt::format("interrupted while {} ran", words.front()));
  if (tool.status() == 0) return tool.output();
  throw InputError(
      tool_failure(fmt::format("{} failed: {}", words.front(), ending_text(tool.status())), tool.output()));
}

ScratchFolder::ScratchFolder() {
  g_autoptr(GError) error = nullptr;
  g_autofree const char* made = g_dir_make_tmp("flitwave-XXXXXX", &error);
  if (error != nullptr) throw InputError(error->message);
  path_ = made;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string read_whole_file(const fs::path& path) {
  g_autoptr(GError) error = nullptr;
  g_autofree char* bytes = nullptr;
  std::size_t size = 0;
  if (g_file_get_contents(path.c_str(), &bytes, &size, &error) == FALSE) throw InputError(error->message);
  return {bytes, size};
}

fs::path cached_file(std::string_view inputs, std::string_view extension,
                     const std::function<std::string()>& make) {
  constexpr int kPollMicroseconds = 20'000;
  const fs::path folder = fs::absolute(g_get_user_cache_dir()) / "flitwave";
  fs::path file = (folder / digest(inputs)) += extension;
  std::error_code reported_by_the_lock;
  if (fs::exists(file, reported_by_the_lock)) return file;

  g_mkdir_with_parents(folder.c_str(), S_IRWXU);
  const Descriptor lock(
      open((file.string() + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (lock.get() < 0) {
    throw InputError(fmt::format("cannot write to the cache {}: {}; set XDG_CACHE_HOME to another folder",
                                 folder.string(), std::strerror(errno)));
  }
  while (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (stop_requested()) throw Interrupted("interrupted while another process built the same RTL");
    usleep(kPollMicroseconds);
  }
  if (!fs::exists(file, reported_by_the_lock)) write_file(file, make());
  return file;
}

}  // namespace flitwave
