// Recognises a failed allocation, even when SystemC wraps it or a destructor throws it.
#pragma once

#include <exception>

namespace flitwave {

/// Compares the message, because SystemC passes on only the text of an exception thrown in its processes.
bool is_out_of_memory(const std::exception& error);

/// JSON's destructor allocates, and an exception from a destructor would abort the program. This makes such a
/// failure call `leave` instead, which must end the process without allocating.
void on_uncaught_out_of_memory(void (*leave)());

}  // namespace flitwave
