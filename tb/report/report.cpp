#include "flitwave/tb/report/report.hpp"

#include <fstream>
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "flitwave/tb/io/input_error.hpp"
#include "flitwave/tb/io/output_file.hpp"
#include "flitwave/tb/io/streams.hpp"
#include "flitwave/tb/report/python.hpp"

namespace flitwave {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFindMatplotlib =
    "import importlib.util, sys; sys.exit(0 if importlib.util.find_spec('matplotlib') else 'not found')";

constexpr const char* kLoader =
#include "scripts/flitwave_report/loader.inc"
    ;

void draw_report(const std::vector<std::string>& arguments, std::string_view input = {}) {
  const std::map<std::string, std::string> modules{
#include "scripts/flitwave_report.inc"
  };
  const std::string sources = nlohmann::json(modules).dump();
  const auto failure = run_python(kLoader, arguments, fmt::format("{}\n{}", sources, input));
  if (failure) throw InputError(fmt::format("cannot draw the report: {}", *failure));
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

fs::path run_plots_folder(const fs::path& page) { return fs::path(page).replace_extension() += "-plots"; }

void prepare_run_report(const fs::path& page) {
  std::error_code error;
  if (is_stream(page) || fs::is_directory(page, error))
    throw InputError(
        fmt::format("cannot write {}: a report needs a file, with its plots beside it", page.string()));
  const OutputFile trial(page);
  const fs::path plots = run_plots_folder(page);
  if (!fs::exists(fs::symlink_status(plots, error))) {
    const OutputFile trial_beside(plots);
  } else if (!fs::is_directory(plots, error) || access(plots.c_str(), W_OK | X_OK) != 0) {
    throw InputError(fmt::format("cannot write the plots: {} is not a writable folder", plots.string()));
  }
  require_report_tools();
}

void write_run_report(const fs::path& page, std::string_view results) {
  draw_report({"--output=" + page.string(), "--plots=" + run_plots_folder(page).string(), "-"}, results);
}

}  // namespace flitwave
