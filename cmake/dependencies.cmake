# What flitwave::hw and flitwave::models link. It is installed, and runs again in each user's find_package.
if(NOT TARGET SystemC::systemc)
  find_package(SystemCLanguage CONFIG QUIET)
endif()
if(NOT TARGET SystemC::systemc)
  # Debian ships only a pkg-config file.
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(FLITWAVE_SYSTEMC REQUIRED IMPORTED_TARGET systemc)
  add_library(SystemC::systemc INTERFACE IMPORTED)
  target_link_libraries(SystemC::systemc INTERFACE PkgConfig::FLITWAVE_SYSTEMC)
endif()

# The C++ standard that SystemC was built with is part of a symbol that every user refers to. Its headers take
# that from SC_CPLUSPLUS, which may be below the user's own standard but not above it.
function(flitwave_match_systemc_standard)
  if(NOT SystemC_CXX_STANDARD)
    set(SystemC_CXX_STANDARD 17)  # Debian's package and a default build of SystemC 3 do not say, and use this
  endif()
  set(cplusplus_98 199711L)
  set(cplusplus_11 201103L)
  set(cplusplus_14 201402L)
  set(cplusplus_17 201703L)
  set(cplusplus_20 202002L)
  if(DEFINED cplusplus_${SystemC_CXX_STANDARD})
    target_compile_definitions(SystemC::systemc INTERFACE SC_CPLUSPLUS=${cplusplus_${SystemC_CXX_STANDARD}})
  else()  # a later standard, whose number depends on the compiler
    target_compile_features(SystemC::systemc INTERFACE cxx_std_${SystemC_CXX_STANDARD})
  endif()
endfunction()
if(SystemCLanguage_FOUND OR FLITWAVE_SYSTEMC_FOUND)  # a target of the user's own making is left as it is
  flitwave_match_systemc_standard()
endif()

if(NOT TARGET fmt::fmt)
  find_package(fmt ${flitwave_fmt_versions} REQUIRED)
endif()
