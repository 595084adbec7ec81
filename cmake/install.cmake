# What `cmake --install` puts in place. `--component microtracer` gives the tracing library alone.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# lp_install_library(TARGET NAME PACKAGE DESCRIPTION) installs a shared library as the component
# NAME, for `pkg-config NAME` and for find_package(PACKAGE), which defines PACKAGE::NAME.
function(lp_install_library target name package description)
  set(made ${PROJECT_BINARY_DIR}/packages)
  set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/${package})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT ${package} COMPONENT ${name}
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${package} NAMESPACE ${package}:: FILE ${package}Config.cmake
    DESTINATION ${cmake_folder} COMPONENT ${name})
  write_basic_package_version_file(${made}/${package}ConfigVersion.cmake
    COMPATIBILITY SameMajorVersion)
  install(FILES ${made}/${package}ConfigVersion.cmake DESTINATION ${cmake_folder} COMPONENT ${name})

  # The paths are relative, so that --prefix can be chosen when installing.
  file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/library.pc.in ${made}/${name}.pc @ONLY)
  install(FILES ${made}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT ${name})
endfunction()

lp_install_library(microtracer microtracer Microtracer "Event tracing for simulators")
install(FILES include/longpole/microtracer.h include/longpole/status.h
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/longpole COMPONENT microtracer)
install(DIRECTORY configs/domains integrations DESTINATION ${CMAKE_INSTALL_DATADIR}/longpole
  USE_SOURCE_PERMISSIONS COMPONENT microtracer)

lp_install_library(longpole_shared longpole Longpole "${PROJECT_DESCRIPTION}")
install(DIRECTORY include/longpole DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT longpole)
install(TARGETS longpole longpole-guest longpole-unicorn COMPONENT longpole)

set(documents ${CMAKE_INSTALL_DATAROOTDIR}/doc/longpole)
file(READ LICENSE licence)
configure_file(cmake/copyright.in packages/copyright @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/packages/copyright DESTINATION ${documents}
  COMPONENT microtracer)
install(FILES README.md DESTINATION ${documents} COMPONENT longpole OPTIONAL)
install(DIRECTORY docs examples DESTINATION ${documents} COMPONENT longpole
  PATTERN .gitignore EXCLUDE PATTERN *.so EXCLUDE)

# lp_install_help(OPTION NAME FOLDER) installs what `longpole help OPTION` prints.
function(lp_install_help option name folder)
  set(made ${PROJECT_BINARY_DIR}/packages/${name})
  add_custom_command(OUTPUT ${made} DEPENDS longpole
    COMMAND longpole help ${option} > ${made}.partial
    COMMAND ${CMAKE_COMMAND} -E rename ${made}.partial ${made})
  add_custom_target(help${option} ALL DEPENDS ${made})
  install(FILES ${made} DESTINATION ${folder} COMPONENT longpole)
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  lp_install_help(--man longpole.1 ${CMAKE_INSTALL_MANDIR}/man1)
  lp_install_help(--bash longpole ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
