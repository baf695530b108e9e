// Records a fingerprint in a scenario's text, and leaves every other byte as its author wrote it.
#pragma once

#include <string>

namespace flitwave {

/// The text with its own `expect.fingerprint` set. Throws InputError, which calls the text `name`, unless the
/// edited text parses to the same tree in all but that.
std::string with_fingerprint(const std::string& text, const std::string& name,
                             const std::string& fingerprint);

}  // namespace flitwave
