#pragma once

#include <systemc>

// SystemC 2 needs SC_HAS_PROCESS in a module with its own constructor, and SystemC 3 warns about it.
#if SC_VERSION_MAJOR < 3
#define FLITWAVE_HAS_PROCESS(module) SC_HAS_PROCESS(module)
#else
#define FLITWAVE_HAS_PROCESS(module) static_assert(true)
#endif
