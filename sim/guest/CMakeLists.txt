# Everything that runs in a guest's process, for any instruction set.
lp_library(lp_guest FOLDERS linux USES lp_schema lp_locator lp_branch_unit
  PACKAGES libdw libelf libxxhash libzstd)
get_target_property(sources lp_guest SOURCES)
list(FILTER sources EXCLUDE REGEX "/program\\.c$")
set_target_properties(lp_guest PROPERTIES SOURCES "${sources}")
# The handlers of system calls share one signature.
file(GLOB handlers linux/*.c)
set_source_files_properties(${handlers} PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter)

# The engines that `longpole` itself holds.
add_library(lp_engines STATIC ../isa/engines.c)
lp_link(lp_engines USES lp_guest lp_isa)
target_link_libraries(lp_guest INTERFACE lp_engines)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  file(GLOB x86_engine CONFIGURE_DEPENDS ../isa/x86/engine/*.[cS])
  target_sources(lp_engines PRIVATE ${x86_engine})
  # Linux's own header names its system calls.
  find_file(X86_CALLS_HEADER asm/unistd_64.h REQUIRED)
  file(STRINGS ${X86_CALLS_HEADER} calls REGEX "^#define __NR_[a-z0-9_]+ [0-9]+$")
  list(TRANSFORM calls REPLACE "#define __NR_([a-z0-9_]+) ([0-9]+)" "[\\2] = \"\\1\",\n")
  list(JOIN calls "" calls)
  file(CONFIGURE OUTPUT x86_call_names.inc CONTENT "@calls@" @ONLY)
  target_include_directories(lp_engines PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endif()
