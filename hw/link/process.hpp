// Macros for SystemC processes: declaring them in SystemC 2 and 3, and compiling the hot ones.
#pragma once

#include <systemc>

// SystemC 2 needs SC_HAS_PROCESS in a module with its own constructor, and SystemC 3 warns about it.
#if SC_VERSION_MAJOR < 3
#define FLITWAVE_HAS_PROCESS(module) SC_HAS_PROCESS(module)
#else
#define FLITWAVE_HAS_PROCESS(module) static_assert(true)
#endif

// For a function that runs for every flit. What it calls is compiled into it, and on x86-64 the loader picks
// a version with the newer bit instructions where the processor has them, which is about 8% faster. GCC 12
// takes such a function never to throw, so call it only through a pointer.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12 && \
    !defined(__SANITIZE_ADDRESS__)
#define FLITWAVE_HOT [[gnu::flatten, gnu::target_clones("default", "arch=x86-64-v3")]]
#else
#define FLITWAVE_HOT
#endif
