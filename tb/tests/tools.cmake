# Skips the tests whose tools this machine lacks. CMake warns of them, and CTest lists each as disabled.

# flitwave_skip_tests(WHAT_IS_MISSING PATTERN...), where a pattern matches the start of a test's name.
function(flitwave_skip_tests missing)
  list(JOIN ARGN ", " names)
  if(FLITWAVE_ALL_TESTS)
    message(SEND_ERROR "Without ${missing}, these tests cannot run: ${names}")
  else()
    message(WARNING "Without ${missing}, these tests are skipped: ${names}")
  endif()
  set_property(GLOBAL APPEND PROPERTY flitwave_skipped ${ARGN})
endfunction()

# flitwave_tests_need(PROGRAM PATTERN...)
function(flitwave_tests_need program)
  find_program(program_path ${program} PATHS ENV PATH NO_DEFAULT_PATH NO_CACHE)
  if(NOT program_path)
    flitwave_skip_tests(${program} ${ARGN})
  endif()
endfunction()

function(flitwave_disable_skipped_tests)
  get_property(patterns GLOBAL PROPERTY flitwave_skipped)
  if(NOT patterns)
    return()
  endif()
  list(JOIN patterns | pattern)
  get_property(tests DIRECTORY PROPERTY TESTS)
  list(FILTER tests INCLUDE REGEX "^(${pattern})")
  set_property(TEST ${tests} PROPERTY DISABLED ON)
  # GoogleTest's tests are only known once CTest has started.
  file(CONFIGURE OUTPUT skipped.cmake @ONLY CONTENT [[
list(FILTER flitwave_tests_TESTS INCLUDE REGEX "^(@pattern@)")
set_tests_properties(${flitwave_tests_TESTS} PROPERTIES DISABLED ON)
]])
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/skipped.cmake)
endfunction()
cmake_language(DEFER CALL flitwave_disable_skipped_tests)  # once every test of this folder is added

flitwave_tests_need(verilator Rtl.StandsAloneWithATestbench Rtl.Twin lock_step package_deb)
flitwave_tests_need(yosys Rtl.StandsAloneWithProofs Cost package_deb)
flitwave_tests_need(sta Cost package_deb)
flitwave_tests_need(vcd2fst Waves FailureWaves QueueingWaves FabricTrace Program.LosesNoOutputToAnother package_deb)
flitwave_tests_need(xvfb-run Waves.OpenInGtkwave)
flitwave_tests_need(xmllint Regress.AFailing Regress.APassing Regress.AnyFileName Regress.AnInterrupt)
flitwave_tests_need(bzip2 Traces.Bzip2)
flitwave_tests_need(git package_fetch)
flitwave_tests_need(dpkg-shlibdeps package_deb)
if(NOT FLITWAVE_SYSTEMC_FOUND)  # one from elsewhere is in no package that a .deb could depend on
  flitwave_skip_tests("Debian's SystemC" package_deb)
endif()
if(NOT EXISTS /usr/share/qflow/tech/osu018/osu018_stdcells.lib)
  flitwave_skip_tests("the OSU cells" Cost package_deb)
endif()
