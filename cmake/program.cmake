# The testbench and the flitwave program, with the libraries that only they need.
find_package(yaml-cpp REQUIRED)
set(yaml_cpp yaml-cpp::yaml-cpp)
if(NOT TARGET ${yaml_cpp})
  set(yaml_cpp yaml-cpp)  # its name before version 0.8
endif()
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS iostreams)
find_package(PkgConfig REQUIRED)
pkg_check_modules(TB_LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0>=2.68 libisal pugixml)
# The Python that has matplotlib is the one that came with the compiler, from Debian or in a conda environment.
# The first on the PATH may be another.
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compiler_folder)
find_program(FLITWAVE_PYTHON python3 HINTS ${compiler_folder} /usr/bin REQUIRED DOC "The Python that draws reports")
include(${CMAKE_CURRENT_LIST_DIR}/embed.cmake)

flitwave_library(tb tb)
# Code that runs once for a scenario or a result is barely optimised, which halves its compile time. The last
# unit has the code that runs for each cycle, packet or byte.
set(runs_once tb/analysis/ tb/cli/ tb/compare/ tb/explain/ tb/import/ tb/regress/ tb/report/ tb/scenario/
  tb/sweep/ "tb/plugin/(library|registry)" "tb/io/(json|memory|part|process|subprocess)" "tb/sim/(outcome|steady|summary)"
  "tb/stats/(.*results|batch|students)" "tb/waves/(fst|plan|replay|save)" "tb/rtl/(design|sources|tools|vectors)"
  "tb/twin/(runner|verilated)" "tb/cost/(cost|liberty|netlist|synthesis)")
list(JOIN runs_once | runs_once)
flitwave_unit(flitwave_tb commands -Og ${runs_once})
flitwave_unit(flitwave_tb testbench -O2 tb/)
# The linker keeps the first copy of an inline function, so the best optimised go ahead of a program's own.
target_link_options(flitwave_tb INTERFACE LINKER:--whole-archive $<TARGET_FILE:flitwave_fabric>
  $<TARGET_FILE:flitwave_models> $<TARGET_FILE:flitwave_tb> LINKER:--no-whole-archive)
target_link_libraries(flitwave_tb
  PUBLIC flitwave::fabric fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE ${yaml_cpp} Boost::iostreams PkgConfig::TB_LIBRARIES ${CMAKE_DL_LIBS})
target_compile_definitions(flitwave_tb PUBLIC FLITWAVE_VERSION="${PROJECT_VERSION}"
                                       PRIVATE FLITWAVE_PYTHON="${FLITWAVE_PYTHON}")
flitwave_embed(flitwave_tb waves *.txt *.layout)
flitwave_embed(flitwave_tb hw/rtl *.sv *.ys *.sh *.md)
flitwave_embed(flitwave_tb tb/twin *.cc)
flitwave_embed(flitwave_tb tb/cost *.tcl)
flitwave_embed_python(flitwave_tb scripts flitwave_report)

add_executable(flitwave tb/cli/main.cpp)
target_link_libraries(flitwave PRIVATE flitwave::tb CLI11::CLI11)
flitwave_options(flitwave)

if(FLITWAVE_FUZZ)
  add_executable(flitwave_fuzz tb/fuzz/main.cpp)
  target_link_libraries(flitwave_fuzz PRIVATE flitwave::tb -fsanitize=fuzzer)
  flitwave_options(flitwave_fuzz)
endif()

target_compile_options(flitwave PRIVATE -O0)  # it only parses the command line
