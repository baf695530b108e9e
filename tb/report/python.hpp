// Runs Python, with no shell and no temporary file.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace flitwave {

/// FLITWAVE_PYTHON, or else the system's interpreter: the one that sees the system's packages, as the first
/// on PATH may not.
std::string python_program();

/// Runs `code`, with `input` on its standard input. If it fails, returns why. A request to stop that comes
/// meanwhile ends it, and any failure after one throws Interrupted.
std::optional<std::string> run_python(const char* code, const std::vector<std::string>& arguments = {},
                                      std::string_view input = {});

}  // namespace flitwave
