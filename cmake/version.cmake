# Writes flitwave/version.hpp. Beside the version, it has a hash of the headers that a plug-in shares with the
# program, because those also change between releases.
function(flitwave_write_version_header file)
  file(GLOB headers CONFIGURE_DEPENDS models/core/*.hpp models/routing/*.hpp models/topology/*.hpp
       models/traffic/pattern.hpp hw/alloc/allocator.hpp hw/alloc/arbiters.hpp hw/plugin/*.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  set(hash "")
  foreach(header IN LISTS headers)
    file(SHA1 ${header} own)
    string(SHA1 hash "${hash}${own}")
  endforeach()
  string(SUBSTRING ${hash} 0 12 hash)
  file(CONFIGURE OUTPUT ${file} @ONLY CONTENT [[
#pragma once

#define FLITWAVE_RELEASE "@PROJECT_VERSION@"
#define FLITWAVE_HEADERS_HASH "@hash@"
]])
endfunction()

set(flitwave_version_header ${PROJECT_BINARY_DIR}/include/hw/flitwave/version.hpp)
flitwave_write_version_header(${flitwave_version_header})
