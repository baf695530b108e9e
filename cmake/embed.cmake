# Builds the text files of a folder into the program, which then needs no data folder wherever it is.
# FOLDER/NAME.inc is one file as a string literal, and FOLDER/all.inc lists {path, text} for them all.
# flitwave_embed(TARGET FOLDER PATTERN...)
function(flitwave_embed target folder)
  set(source ${PROJECT_SOURCE_DIR}/${folder})
  list(TRANSFORM ARGN PREPEND ${source}/)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${source} ${ARGN})
  set(embedded ${PROJECT_BINARY_DIR}/embedded)
  set(all "")
  foreach(file IN LISTS files)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source}/${file})
    get_filename_component(name ${file} NAME_WE)
    file(READ ${source}/${file} text)
    file(CONFIGURE OUTPUT ${embedded}/${folder}/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
    string(APPEND all "{\"${file}\",\n#include \"${name}.inc\"\n},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${embedded}/${folder}/all.inc CONTENT "@all@" @ONLY)
  target_include_directories(${target} PRIVATE ${embedded})
endfunction()

# Builds a Python package into the program. PARENT/PACKAGE.zip.inc is its zip archive as a string literal, and
# then the archive's size. The archive's dates are fixed, so that the same sources give the same program.
function(flitwave_embed_python target parent package)
  set(parent_path ${PROJECT_SOURCE_DIR}/${parent})
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${parent_path} ${parent_path}/${package}/*.py)
  set(archive ${PROJECT_BINARY_DIR}/${package}.zip)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env SOURCE_DATE_EPOCH=1000000000 TZ=UTC
                          ${CMAKE_COMMAND} -E tar cf ${archive} --format=zip ${files}
                  WORKING_DIRECTORY ${parent_path} COMMAND_ERROR_IS_FATAL ANY)
  list(TRANSFORM files PREPEND ${parent_path}/)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  file(SIZE ${archive} size)
  file(READ ${archive} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${bytes})
  file(CONFIGURE OUTPUT embedded/${parent}/${package}.zip.inc CONTENT "\"@bytes@\", @size@\n" @ONLY)
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/embedded)
endfunction()
