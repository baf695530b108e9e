# What `cmake --install` installs, and the .deb that `cpack` makes of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS flitwave_models flitwave_hw EXPORT flitwave INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY models hw DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/flitwave FILES_MATCHING PATTERN *.hpp)
install(FILES ${flitwave_version_header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/flitwave)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/flitwave)
set(version_file ${PROJECT_BINARY_DIR}/flitwave-config-version.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY AnyNewerVersion)
install(EXPORT flitwave NAMESPACE flitwave:: FILE flitwave-targets.cmake DESTINATION ${config_folder})
install(FILES cmake/flitwave-config.cmake cmake/dependencies.cmake cmake/plugin.cmake ${version_file}
        DESTINATION ${config_folder})

if(TARGET flitwave)
  install(TARGETS flitwave)
endif()
install(DIRECTORY scenarios examples DESTINATION ${CMAKE_INSTALL_DATADIR}/flitwave PATTERN build EXCLUDE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Flitwave maintainers")
set(CPACK_PACKAGE_DESCRIPTION "The flitwave program, and the libraries that put its fabric in a SystemC platform.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libsystemc-dev, libfmt-dev, pkg-config, python3-matplotlib")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS gtkwave)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, make, g++, verilator, yosys, opensta, qflow-tech-osu018")
include(CPack)
