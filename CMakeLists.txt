cmake_minimum_required(VERSION 3.21)
project(flitwave VERSION 0.1.0 DESCRIPTION "A cycle-accurate SystemC model of a network router" LANGUAGES CXX)

option(FLITWAVE_PROGRAM "Build the flitwave program as well as the libraries" ${PROJECT_IS_TOP_LEVEL})
option(FLITWAVE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(FLITWAVE_ALL_TESTS "Fail if a test lacks a tool, rather than skip that test" OFF)
option(FLITWAVE_WERROR "Turn on compiler warnings, as errors" OFF)
option(FLITWAVE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(FLITWAVE_FUZZ "Build the fuzzer of the readers, as scripts/fuzz does" OFF)

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Clang ${CMAKE_CXX_COMPILER_VERSION} cannot compile the standard library's ranges. "
                      "Use Clang 16 or GCC 12, or later: set CXX, and configure a new build folder.")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)
include(cmake/plugin.cmake)
include(cmake/version.cmake)

# Ninja starts targets in the order of their declaration, so those with the longest units come first.
if(FLITWAVE_PROGRAM OR FLITWAVE_TESTS)
  include(cmake/program.cmake)
endif()

# flitwave::hw is the fabric and its adapters. The program links the fabric alone, and so builds sooner.
flitwave_library(fabric hw)
flitwave_library(hw hw)
flitwave_unit(flitwave_hw adapters -O2 "hw/(pins|probe|tlm)/")
flitwave_unit(flitwave_fabric fabric -O3 hw/)
target_sources(flitwave_hw PRIVATE $<TARGET_OBJECTS:flitwave_fabric>)
foreach(library flitwave_fabric flitwave_hw)
  target_link_libraries(${library} PUBLIC flitwave::models SystemC::systemc PRIVATE fmt::fmt)
endforeach()

flitwave_library(models models)
flitwave_unit(flitwave_models theory -O2 "models/(analysis|schedule|steps)/")
flitwave_unit(flitwave_models models -O3 models/)
target_link_libraries(flitwave_models PRIVATE fmt::fmt)

# Users may link these into a shared library. Ruling out interposition lets the compiler still inline.
foreach(library flitwave_models flitwave_fabric flitwave_hw)
  set_target_properties(${library} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${library} PRIVATE -fno-semantic-interposition)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()

if(FLITWAVE_TESTS)
  enable_testing()
  add_subdirectory(tb/tests)
  set(scenarios scenarios)
  if(FLITWAVE_SANITIZE)  # the benchmarks are long, and reach no code of their own
    file(GLOB scenarios RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS scenarios/*)
    list(REMOVE_ITEM scenarios scenarios/bench scenarios/validation)
  endif()
  add_test(NAME scenarios COMMAND flitwave regress ${scenarios} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(scenarios PROPERTIES TIMEOUT 900 COST 30)  # the costliest tests start first
  if(NOT FLITWAVE_SANITIZE)
    add_test(NAME booksim_curves COMMAND ${PROJECT_SOURCE_DIR}/scripts/validate --program $<TARGET_FILE:flitwave>)
    set_tests_properties(booksim_curves PROPERTIES COST 30)
  endif()
endif()
