cmake_minimum_required(VERSION 3.21)
project(flitwave VERSION 0.1.0 DESCRIPTION "A cycle-accurate SystemC model of a network router" LANGUAGES CXX)

option(FLITWAVE_PROGRAM "Build the flitwave program as well as the libraries" ${PROJECT_IS_TOP_LEVEL})
option(FLITWAVE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(FLITWAVE_WERROR "Treat compiler warnings as errors" OFF)
option(FLITWAVE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(FLITWAVE_WHOLE_LAYERS "Compile each layer as one unit: quicker from scratch, slower after an edit" OFF)
option(FLITWAVE_FUZZ "Build the fuzzer of the readers, as scripts/fuzz does" OFF)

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

flitwave_layer(models)
target_link_libraries(flitwave_models PRIVATE fmt::fmt)

flitwave_layer(hw)
target_link_libraries(flitwave_hw PUBLIC flitwave::models SystemC::systemc PRIVATE fmt::fmt)

# Users may link these into a shared library. Ruling out interposition lets the compiler still inline.
foreach(library flitwave_models flitwave_hw)
  set_target_properties(${library} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${library} PRIVATE -fno-semantic-interposition)
endforeach()

if(FLITWAVE_PROGRAM OR FLITWAVE_TESTS)
  include(cmake/program.cmake)
endif()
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
