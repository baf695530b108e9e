find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(flitwave_tests ${sources})
flitwave_options(flitwave_tests)
target_include_directories(flitwave_tests PRIVATE .)
target_link_libraries(flitwave_tests PRIVATE flitwave::tb GTest::gmock)
add_dependencies(flitwave_tests flitwave)
set_source_files_properties(support/program.cpp PROPERTIES COMPILE_DEFINITIONS
  "FLITWAVE_PROGRAM=\"$<TARGET_FILE:flitwave>\";FLITWAVE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
# The tests' time goes to the libraries, so compiling the tests themselves quickly is the better trade.
target_compile_options(flitwave_tests PRIVATE -O0)
target_precompile_headers(flitwave_tests PRIVATE <gmock/gmock.h> <gtest/gtest.h> <nlohmann/json.hpp> <systemc>)
gtest_discover_tests(flitwave_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
include(integration.cmake)

foreach(report sweep_report run_report)
  add_test(NAME ${report} COMMAND /usr/bin/python3 -B -m unittest test_${report}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/tb/report)
  set_tests_properties(${report} PROPERTIES TIMEOUT 300 ENVIRONMENT "FLITWAVE_PROGRAM=$<TARGET_FILE:flitwave>")
endforeach()
include(hw/tlm.cmake)
