# Builds the plug-in NAME.so. This file is installed, for each user's find_package.
# flitwave_add_plugin(NAME SOURCE...)
function(flitwave_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # It needs only headers from flitwave::hw, and so does not link SystemC.
  target_include_directories(${name} PRIVATE $<TARGET_PROPERTY:flitwave::hw,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(${name} PRIVATE flitwave::models)
  # Its symbols are its own, so that two builds can be loaded side by side, and a missing one fails the link.
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,defs)
  target_compile_options(${name} PRIVATE -ffp-contract=off $<$<CONFIG:>:-O2>)
  # The library has its own copy of Mesh's virtual table, so dynamic_cast must not go by that table's address.
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 17)
    target_compile_options(${name} PRIVATE -fno-assume-unique-vtables)
  endif()
endfunction()
