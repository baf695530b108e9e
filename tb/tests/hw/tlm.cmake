# The interconnect's tests that are programs of their own.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/platform examples/platform)
flitwave_options(platform)
target_compile_options(platform PRIVATE -O0)
add_test(NAME tlm_platform COMMAND platform)

# Accellera's example models, where Debian's libsystemc-doc puts them or scripts/common.sh unpacks them.
set(documented usr/share/doc/libsystemc/examples/tlm/common)
find_path(FLITWAVE_TLM_EXAMPLES src/traffic_generator.cpp
          PATHS /${documented} ${PROJECT_SOURCE_DIR}/build/libsystemc-doc/${documented} NO_DEFAULT_PATH)
if(NOT FLITWAVE_TLM_EXAMPLES)
  add_test(NAME tlm_accellera COMMAND false)
  flitwave_skip_tests("Accellera's TLM examples (FLITWAVE_TLM_EXAMPLES)" tlm_accellera)
  return()
endif()

# One unit for them and our platform. Each of their files has a static `filename`, which gets its own name.
set(unit "#define REPORT_DEFINE_GLOBALS\n#include <tlm_utils/simple_target_socket.h>\n")
foreach(model report memory traffic_generator lt_initiator lt_td_initiator select_initiator at_initiator_annotated
              at_initiator_explicit lt_target lt_synch_target at_target_1_phase at_target_2_phase at_target_4_phase)
  string(APPEND unit "#define filename filename_${model}\n"
                     "#define SC_CURRENT_USER_MODULE module_${model}\n"
                     "#include \"${FLITWAVE_TLM_EXAMPLES}/src/${model}.cpp\"\n"
                     "#undef filename\n#undef SC_CURRENT_USER_MODULE\n")
endforeach()
string(APPEND unit "#include \"${CMAKE_CURRENT_LIST_DIR}/tlm_accellera.hpp\"\n"
                   "int sc_main(int, char**) { return run_accellera_models(); }\n")
file(CONFIGURE OUTPUT tlm_accellera.cpp CONTENT "@unit@" @ONLY)
add_executable(tlm_accellera ${CMAKE_CURRENT_BINARY_DIR}/tlm_accellera.cpp)
target_include_directories(tlm_accellera SYSTEM PRIVATE ${FLITWAVE_TLM_EXAMPLES}/include)
target_compile_options(tlm_accellera PRIVATE -O0 -w)
target_link_libraries(tlm_accellera PRIVATE flitwave::hw)
add_test(NAME tlm_accellera COMMAND tlm_accellera)
# Their memories are never freed, and their threads end suspended with strings in hand.
set_tests_properties(tlm_accellera PROPERTIES TIMEOUT 300 ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
