# The module is installed as source, since compilers cannot read each other's .mod files.
set(header ${PROJECT_SOURCE_DIR}/kernel/lafem/c_api/lafem.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
include(declarations.cmake)
lafem_fortran_declarations(${header} constants interfaces)
configure_file(lafem.f90.in ${PROJECT_BINARY_DIR}/fortran/lafem.f90 @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/fortran/lafem.f90 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
