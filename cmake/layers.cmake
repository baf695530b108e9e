# Compiler settings for every target of ours.
function(flitwave_options target)
  # Without fused multiply-adds, results are the same on every processor.
  target_compile_options(${target} PRIVATE -ffp-contract=off)
  # GCC spends a tenth of its time collecting garbage, unless it may first use a gigabyte.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=524288>)
  if(FLITWAVE_WERROR)  # looking for warnings takes another tenth
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror)
    # GCC 13 and later guess that any reference from a function with a temporary argument dangles.
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
      target_compile_options(${target} PRIVATE -Wno-dangling-reference)
    endif()
  endif()
  if(FLITWAVE_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
  endif()
endfunction()

# Makes the library flitwave::<name>, whose sources flitwave_unit adds. The headers of its layer are reached as
# "flitwave/<layer>/...", through an include directory of their own, so that including a layer that a target
# does not link fails to compile.
function(flitwave_library name layer)
  set(include_root ${PROJECT_BINARY_DIR}/include/${layer})
  file(MAKE_DIRECTORY ${include_root}/flitwave)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${layer} ${include_root}/flitwave/${layer} SYMBOLIC)

  add_library(flitwave_${name} STATIC)
  add_library(flitwave::${name} ALIAS flitwave_${name})
  set_target_properties(flitwave_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(flitwave_${name} PUBLIC $<BUILD_INTERFACE:${include_root}>)
  target_compile_features(flitwave_${name} PUBLIC cxx_std_20)
  flitwave_options(flitwave_${name})
endfunction()

file(GLOB_RECURSE flitwave_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} models/*.cpp hw/*.cpp tb/*.cpp)
list(FILTER flitwave_sources EXCLUDE REGEX "^tb/tests/|/main\\.cpp$")

# Compiles as one unit the sources whose paths match a regular expression, and that no earlier unit has taken.
# Each unit pays several seconds for the libraries' headers and templates, so there are few. The optimisation
# level applies to a release build.
function(flitwave_unit target name level paths)
  set(sources ${flitwave_sources})
  list(FILTER sources INCLUDE REGEX "^(${paths})")
  list(REMOVE_ITEM flitwave_sources ${sources})
  set(flitwave_sources ${flitwave_sources} PARENT_SCOPE)

  set(text "")
  foreach(source IN LISTS sources)
    string(APPEND text "#include \"${PROJECT_SOURCE_DIR}/${source}\"\n")
  endforeach()
  set(unit ${PROJECT_BINARY_DIR}/units/unity_${name}.cxx)
  file(CONFIGURE OUTPUT ${unit} CONTENT "@text@" @ONLY)
  set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:${level}>)
  get_property(units TARGET ${target} PROPERTY SOURCES)
  set_property(TARGET ${target} PROPERTY SOURCES ${unit} ${units})  # the last unit is the first to be linked
endfunction()
