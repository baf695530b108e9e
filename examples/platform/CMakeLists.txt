cmake_minimum_required(VERSION 3.21)
project(platform LANGUAGES CXX)

if(NOT TARGET flitwave::hw)
  find_package(flitwave REQUIRED)
endif()
add_executable(platform main.cpp)
target_link_libraries(platform PRIVATE flitwave::hw)
