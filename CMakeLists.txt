cmake_minimum_required(VERSION 3.21)
project(flitwave VERSION 0.1.0 DESCRIPTION "A cycle-accurate SystemC model of a network router" LANGUAGES CXX)

option(FLITWAVE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(FLITWAVE_WERROR "Treat compiler warnings as errors" OFF)
option(FLITWAVE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)
include(cmake/embed.cmake)

flitwave_layer(models)
target_link_libraries(flitwave_models PRIVATE fmt::fmt)

flitwave_layer(hw)
target_link_libraries(flitwave_hw PUBLIC flitwave::models SystemC::systemc PRIVATE fmt::fmt)

flitwave_layer(tb)
target_link_libraries(flitwave_tb
  PUBLIC flitwave::hw fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE yaml-cpp Boost::headers)
target_compile_definitions(flitwave_tb PRIVATE FLITWAVE_VERSION="${PROJECT_VERSION}")
flitwave_embed(flitwave_tb waves *.txt *.layout)
flitwave_embed(flitwave_tb scripts/flitwave_report *.py)

add_executable(flitwave tb/cli/main.cpp)
target_link_libraries(flitwave PRIVATE flitwave::tb CLI11::CLI11)
target_link_options(flitwave PRIVATE LINKER:--build-id)  # a sweep reuses only the points of the same build
flitwave_options(flitwave)

# The hot path is in hw and models. Full optimisation of the rest would only slow the build.
target_compile_options(flitwave_tb PRIVATE $<$<CONFIG:Release>:-O2>)
target_compile_options(flitwave PRIVATE -O0)

if(FLITWAVE_TESTS)
  enable_testing()
  add_subdirectory(tb/tests)
  add_test(NAME scenarios COMMAND flitwave regress scenarios WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(scenarios PROPERTIES TIMEOUT 900)
  if(NOT FLITWAVE_SANITIZE)
    add_test(NAME booksim_curves COMMAND ${PROJECT_SOURCE_DIR}/scripts/validate --program $<TARGET_FILE:flitwave>)
  endif()
endif()
