include("${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/flitwave-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/plugin.cmake")
