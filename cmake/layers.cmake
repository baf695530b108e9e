# Compiler settings for every target of ours.
function(flitwave_options target)
  # Without fused multiply-adds, results are the same on every processor.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
  if(FLITWAVE_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(FLITWAVE_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
  endif()
endfunction()

# Makes the library flitwave::<layer> from the folder of that name. Its headers are reached as
# "flitwave/<layer>/...", through an include directory of its own, so that including a layer that a target
# does not link fails to compile.
function(flitwave_layer layer)
  set(include_root ${PROJECT_BINARY_DIR}/include/${layer})
  file(MAKE_DIRECTORY ${include_root}/flitwave)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${layer} ${include_root}/flitwave/${layer} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${layer}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "^tb/tests/|/main\\.cpp$")
  add_library(flitwave_${layer} STATIC ${sources})
  # Most of a file's compile and lint time goes to the libraries' headers, so each folder is one unit.
  set_target_properties(flitwave_${layer} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(unit ${folder} NAME)
    if(FLITWAVE_WHOLE_LAYERS)
      set(unit ${layer})
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
  add_library(flitwave::${layer} ALIAS flitwave_${layer})
  set_target_properties(flitwave_${layer} PROPERTIES EXPORT_NAME ${layer})
  target_include_directories(flitwave_${layer} PUBLIC $<BUILD_INTERFACE:${include_root}>)
  target_compile_features(flitwave_${layer} PUBLIC cxx_std_20)
  flitwave_options(flitwave_${layer})
endfunction()
