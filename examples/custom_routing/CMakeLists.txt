cmake_minimum_required(VERSION 3.21)
project(custom_routing LANGUAGES CXX)

find_package(flitwave 0.1 REQUIRED)

add_executable(custom_routing main.cpp)
target_link_libraries(custom_routing PRIVATE flitwave::hw flitwave::models)
