cmake_minimum_required(VERSION 3.21)
project(custom_routing LANGUAGES CXX)

find_package(flitwave 0.1 REQUIRED)
flitwave_add_plugin(west_first plugin.cpp)
