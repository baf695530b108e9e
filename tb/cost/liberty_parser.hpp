#pragma once

#include "flitwave/tb/cost/liberty.hpp"

namespace flitwave {

/// Returns the `library` group. Throws InputError, which calls the text `name`.
LibertyGroup parse_liberty(std::string_view text, const std::string& name);

}  // namespace flitwave
