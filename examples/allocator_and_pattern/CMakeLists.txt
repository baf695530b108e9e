cmake_minimum_required(VERSION 3.21)
project(allocator_and_pattern LANGUAGES CXX)

find_package(flitwave 0.1 REQUIRED)
flitwave_add_plugin(ideas plugin.cpp)
