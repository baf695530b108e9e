#include "flitwave/tb/report/report.hpp"

#include <cstdlib>
#include <fstream>

#include <fmt/format.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/signals.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/io/subprocess.hpp"
#include "flitwave/tb/io/text.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFindMatplotlib =
    "import importlib.util, sys; sys.exit(0 if importlib.util.find_spec('matplotlib') else 'not found')";

// Python imports the package straight from its zip archive, which is the first of the subprocess's files.
constexpr const char* kDrawReport =
    "import sys; sys.path.insert(0, '/dev/fd/3'); from flitwave_report.cli import main; sys.exit(main())";

constexpr std::string_view kZippedPackage{
#include "scripts/flitwave_report.zip.inc"
};

/// The default is the interpreter that CMake found, because the first on the PATH may have no matplotlib.
std::string python_program() {
  const char* const chosen = std::getenv("FLITWAVE_PYTHON");
  return chosen != nullptr && *chosen != '\0' ? chosen : FLITWAVE_PYTHON;
}

/// Returns why the code failed, if it did. Any failure after a request to stop throws Interrupted.
std::optional<std::string> run_python(const char* code, const std::vector<std::string>& arguments = {},
                                      const std::vector<std::string_view>& files = {}) {
  if (!is_on_path(python_program())) return "there is no such program";
  std::vector<std::string> words{python_program(), "-I", "-c", code};  // -I: import nothing from this folder
  words.insert(words.end(), arguments.begin(), arguments.end());
  const int earlier_requests = stop_requests();  // a run that was interrupted still gets its report
  Subprocess python(words, files);
  python.wait([&] { return stop_requests() > earlier_requests; });
  python.terminate();
  python.wait();
  if (python.status() == 0) return std::nullopt;
  if (stop_requested()) throw Interrupted("interrupted before the report was drawn");
  const std::string output(trim(python.output()));
  return output.empty() ? ending_text(python.status()) : output;
}

/// Python can read `results` as /dev/fd/4.
void draw_report(const std::vector<std::string>& arguments, std::string_view results = "") {
  if (const auto failure = run_python(kDrawReport, arguments, {kZippedPackage, results}))
    throw InputError(fmt::format("cannot draw the report: {}", *failure));
}

/// Looks for the signature that scripts/flitwave_report/output.py puts near the top of each plot.
bool is_our_plot(const fs::path& file) {
  std::error_code error;
  if (file.extension() != ".svg" || !fs::is_regular_file(file, error)) return false;
  std::string top(4096, '\0');
  std::ifstream(file).read(top.data(), std::ssize(top));
  return top.find("flitwave-plot:" + file.filename().string()) != std::string::npos;
}

}  // namespace

void require_report_tools() {
  if (const auto failure = run_python(kFindMatplotlib)) {
    throw InputError(
        fmt::format("a report needs matplotlib in {}: {}. Install python3-matplotlib, or set FLITWAVE_PYTHON "
                    "to a Python that has it",
                    python_program(), *failure));
  }
}

void write_sweep_report(const fs::path& folder) { draw_report({"--", folder.string()}); }

void remove_sweep_report(const fs::path& folder) {
  std::error_code ignored;
  fs::remove(folder / "report.html", ignored);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder / "plots", ignored)) {
    if (is_our_plot(entry)) fs::remove(entry, ignored);
  }
}

fs::path plots_folder(const fs::path& page) { return fs::path(page).replace_extension() += "-plots"; }

void prepare_report(const fs::path& page) {
  std::error_code error;
  if (is_stream(page) || fs::is_directory(page, error))
    throw InputError(
        fmt::format("cannot write {}: a report needs a file, with its plots beside it", page.string()));
  const OutputFile trial(page);
  const fs::path plots = plots_folder(page);
  if (!fs::exists(fs::symlink_status(plots, error))) {
    const OutputFile trial_beside(plots);
  } else if (!fs::is_directory(plots, error) || access(plots.c_str(), W_OK | X_OK) != 0) {
    throw InputError(fmt::format("cannot write the plots: {} is not a writable folder", plots.string()));
  }
  require_report_tools();
}

void write_report(const fs::path& page, std::string_view results) {
  draw_report({"--output=" + page.string(), "--plots=" + plots_folder(page).string(), "/dev/fd/4"}, results);
}

}  // namespace flitwave
