include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lafem)

set_target_properties(lafem PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS lafem EXPORT lafem)
install(DIRECTORY kernel/lafem ${PROJECT_BINARY_DIR}/kernel/lafem DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}
        FILES_MATCHING PATTERN "*.hpp")
install(FILES kernel/lafem/c_api/lafem.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md copyright.txt DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The shared library hides all its dependencies, so the exported target is the whole package.
install(EXPORT lafem NAMESPACE lafem:: FILE lafem-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(lafem-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/lafem-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/lafem.pc.in lafem.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lafem.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(LAFEM_APPLICATIONS)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(lafem_command PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  install(TARGETS lafem_command)
endif()
