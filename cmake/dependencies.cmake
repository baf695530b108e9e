find_package(SystemCLanguage CONFIG QUIET)
if(NOT TARGET SystemC::systemc)
  # Debian ships only a pkg-config file. Its library is built as C++17, and checks at link time that its
  # users say the same.
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(FLITWAVE_SYSTEMC REQUIRED IMPORTED_TARGET systemc)
  add_library(SystemC::systemc INTERFACE IMPORTED)
  target_link_libraries(SystemC::systemc INTERFACE PkgConfig::FLITWAVE_SYSTEMC)
  target_compile_definitions(SystemC::systemc INTERFACE SC_CPLUSPLUS=201703L)
endif()

find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Boost REQUIRED)
