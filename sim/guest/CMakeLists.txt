# Everything that runs in a guest's process, for any instruction set.
lp_library(lp_guest FOLDERS linux USES lp_sample lp_locator lp_model lp_branch_unit lp_scenarios
  PACKAGES libdw libelf libxxhash libzstd)
get_target_property(sources lp_guest SOURCES)
list(FILTER sources EXCLUDE REGEX "/program\\.c$")
set_target_properties(lp_guest PROPERTIES SOURCES "${sources}")
include(GNUInstallDirs)
file(RELATIVE_PATH bin_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
set_source_files_properties(companion.c PROPERTIES COMPILE_DEFINITIONS
  LP_BIN_FROM_LIB="${bin_from_lib}")
set_source_files_properties(wire.c PROPERTIES COMPILE_DEFINITIONS LP_VERSION="${PROJECT_VERSION}")
# The handlers of system calls share one signature.
file(GLOB handlers linux/*.c)
set_source_files_properties(${handlers} PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter)
set_source_files_properties(safe_fork.c PROPERTIES COMPILE_OPTIONS -fno-omit-frame-pointer)

target_link_libraries(lp_guest INTERFACE lp_engines)
