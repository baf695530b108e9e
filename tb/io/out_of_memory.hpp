// Knowing that an allocation has failed, however the failure arrives.
#pragma once

#include <exception>

namespace flitwave {

/// Goes by the text, since of an exception in one of its processes SystemC passes on nothing else.
bool is_out_of_memory(const std::exception& error);

/// A failure in a destructor cannot be caught, and JSON's destructor allocates. From now on that calls
/// `leave`, which must end the process without allocating, rather than aborting.
void on_uncaught_out_of_memory(void (*leave)());

}  // namespace flitwave
