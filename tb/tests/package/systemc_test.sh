#!/usr/bin/env bash
# Usage: systemc_test.sh SOURCE_FOLDER
# Configures the libraries against packages that describe SystemC as its own CMake build does, and checks that
# they would be compiled for its C++ standard. SystemC 3 leaves that empty, and is built as C++17.
# shellcheck source=tb/tests/package/scratch.sh
source "$(dirname "$0")/scratch.sh"

for pair in 98:199711L 14:201402L :201703L; do
  printf '%s\n' 'add_library(SystemC::systemc INTERFACE IMPORTED)' "set(SystemC_CXX_STANDARD ${pair%:*})" \
    >SystemCLanguageConfig.cmake
  cmake -S "$1" -B build -DFLITWAVE_PROGRAM=OFF -DFLITWAVE_TESTS=OFF -DSystemCLanguage_DIR="$PWD" >/dev/null
  grep -q -- "-DSC_CPLUSPLUS=${pair#*:} " build/compile_commands.json
done
