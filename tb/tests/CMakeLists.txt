find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(flitwave_tests ${sources})
flitwave_options(flitwave_tests)
target_include_directories(flitwave_tests PRIVATE .)
target_link_libraries(flitwave_tests PRIVATE flitwave::tb flitwave::hw GTest::gmock)
target_compile_definitions(flitwave_tests PRIVATE
  FLITWAVE_PROGRAM="$<TARGET_FILE:flitwave>" FLITWAVE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Test files are compiled in batches, so each has a namespace of its own.
set_target_properties(flitwave_tests PROPERTIES UNITY_BUILD ON)
# The tests' time goes to the libraries, so compiling the tests themselves quickly is the better trade.
target_compile_options(flitwave_tests PRIVATE -O0 $<$<BOOL:${FLITWAVE_SANITIZE}>:-fno-sanitize=undefined>)
target_precompile_headers(flitwave_tests PRIVATE <gmock/gmock.h> <gtest/gtest.h> <nlohmann/json.hpp> <systemc>)
set(FLITWAVE_TEST_CACHE ${PROJECT_BINARY_DIR}/cache CACHE PATH "Where the tests keep their builds of the RTL")
set(use_test_cache XDG_CACHE_HOME=${FLITWAVE_TEST_CACHE})
gtest_discover_tests(flitwave_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300 ENVIRONMENT ${use_test_cache})
add_test(NAME lock_step COMMAND ${PROJECT_SOURCE_DIR}/scripts/lock-step --program $<TARGET_FILE:flitwave>
                                --setups 7 --hops 2e5 --faults 3)
set_tests_properties(lock_step PROPERTIES TIMEOUT 900 COST 70 ENVIRONMENT ${use_test_cache})
include(tools.cmake)
include(integration.cmake)

foreach(report sweep_report run_report compare_report stored_formats)
  add_test(NAME ${report} COMMAND ${FLITWAVE_PYTHON} -B -m unittest test_${report}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/tb/report)
  set_tests_properties(${report} PROPERTIES TIMEOUT 300 COST 10
                       ENVIRONMENT "FLITWAVE_PROGRAM=$<TARGET_FILE:flitwave>")
endforeach()
if(NOT FLITWAVE_SANITIZE)
  add_test(NAME tutorial COMMAND ${FLITWAVE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/package/test_tutorial.py)
  set_tests_properties(tutorial PROPERTIES TIMEOUT 600 COST 35
                       ENVIRONMENT "FLITWAVE_PROGRAM=$<TARGET_FILE:flitwave>;${use_test_cache}")
endif()
add_test(NAME check_includes COMMAND ${FLITWAVE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_check_includes.py)
include(hw/tlm.cmake)
