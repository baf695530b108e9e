# Tests of Flitwave as a part of someone else's project: with RTL on its pins, installed, and fetched.
find_package(verilator REQUIRED)
add_library(echo_endpoint STATIC)
set(verilated ${CMAKE_CURRENT_BINARY_DIR}/verilated)
verilate(echo_endpoint SYSTEMC SOURCES hw/echo_endpoint.v DIRECTORY ${verilated} VERILATOR_ARGS -Wall)
target_link_libraries(echo_endpoint PRIVATE SystemC::systemc)
target_compile_options(echo_endpoint PRIVATE -O0)
set_target_properties(echo_endpoint PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(flitwave_tests SYSTEM PRIVATE ${verilated} ${VERILATOR_ROOT}/include)
target_link_libraries(flitwave_tests PRIVATE echo_endpoint)

# Never built: it gives clang-tidy the examples' compile commands.
file(GLOB example_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*/*.cpp)
add_library(examples_for_lint OBJECT EXCLUDE_FROM_ALL ${example_sources})
target_link_libraries(examples_for_lint PRIVATE flitwave::hw)
flitwave_options(examples_for_lint)

if(NOT FLITWAVE_SANITIZE)
  set(package ${CMAKE_CURRENT_SOURCE_DIR}/package)
  add_test(NAME package_deb COMMAND ${package}/deb_test.sh ${PROJECT_BINARY_DIR})
  add_test(NAME package_fetch COMMAND ${package}/fetch_test.sh ${PROJECT_SOURCE_DIR})
  add_test(NAME package_systemc COMMAND ${package}/systemc_test.sh ${PROJECT_SOURCE_DIR})
  add_test(NAME package_manual COMMAND /usr/bin/python3 -B ${package}/test_manual.py)
  set_tests_properties(package_deb package_fetch PROPERTIES TIMEOUT 600 COST 60
                       ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};${use_test_cache}")
endif()
