// A plug-in shares C++ classes with the program, so both must be built from the same headers and with the
// same standard library. The stamp says which. It is plain text in the plug-in's file, so the program can
// check it before it runs any of the plug-in's code.
#pragma once

#include <version>

#include "flitwave/version.hpp"

#if defined(_LIBCPP_VERSION)
#define FLITWAVE_STANDARD_LIBRARY "libc++"
#elif defined(_GLIBCXX_DEBUG)
#define FLITWAVE_STANDARD_LIBRARY "libstdc++ in debug mode"
#elif _GLIBCXX_USE_CXX11_ABI
#define FLITWAVE_STANDARD_LIBRARY "libstdc++"
#else
#define FLITWAVE_STANDARD_LIBRARY "libstdc++ with the old ABI"
#endif

#define FLITWAVE_STAMP_OPENING "A plug-in for Flitwave "
#define FLITWAVE_STAMP FLITWAVE_RELEASE " (headers " FLITWAVE_HEADERS_HASH ", " FLITWAVE_STANDARD_LIBRARY ")"
