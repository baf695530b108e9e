# What flitwave::hw and flitwave::models link. It is installed, and runs again in each user's find_package.
if(NOT TARGET SystemC::systemc)
  find_package(SystemCLanguage CONFIG QUIET)
endif()
if(NOT TARGET SystemC::systemc)
  # Debian ships only a pkg-config file. Its library is built as C++17, and checks at link time that its
  # users say the same.
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(FLITWAVE_SYSTEMC REQUIRED IMPORTED_TARGET systemc)
  add_library(SystemC::systemc INTERFACE IMPORTED)
  target_link_libraries(SystemC::systemc INTERFACE PkgConfig::FLITWAVE_SYSTEMC)
  target_compile_definitions(SystemC::systemc INTERFACE SC_CPLUSPLUS=201703L)
endif()

if(NOT TARGET fmt::fmt)
  find_package(fmt REQUIRED)
endif()
