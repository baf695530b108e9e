cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)  # flitwave::hw must raise it, and only for the targets that link it
set(settings_before "${CMAKE_CXX_STANDARD},${CMAKE_BUILD_TYPE},${CMAKE_CXX_FLAGS},${CMAKE_CXX_EXTENSIONS}")

include(FetchContent)
FetchContent_Declare(flitwave GIT_REPOSITORY ${FLITWAVE_URL} GIT_TAG main)
FetchContent_MakeAvailable(flitwave)

add_executable(my_platform ${flitwave_SOURCE_DIR}/examples/custom_routing/main.cpp)
target_link_libraries(my_platform PRIVATE flitwave::hw flitwave::models)

set(settings "${CMAKE_CXX_STANDARD},${CMAKE_BUILD_TYPE},${CMAKE_CXX_FLAGS},${CMAKE_CXX_EXTENSIONS}")
if(NOT settings STREQUAL settings_before)
  message(FATAL_ERROR "Flitwave changed its parent's settings from ${settings_before} to ${settings}")
endif()
get_property(targets DIRECTORY ${flitwave_SOURCE_DIR} PROPERTY BUILDSYSTEM_TARGETS)
if(NOT targets STREQUAL "flitwave_fabric;flitwave_hw;flitwave_models")
  message(FATAL_ERROR "Flitwave builds more than its libraries: ${targets}")
endif()
