file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/engine/guest_process/[^/]*$")
add_library(lp_engine STATIC ${sources})
lp_link(lp_engine USES lp_graph lp_sim lp_host PACKAGES jansson sqlite3 gsl libxxhash)

# liblongpole.so exports what api/ defines, and nothing of the libraries beneath it.
file(GLOB api CONFIGURE_DEPENDS api/*.c)
add_library(longpole_shared SHARED ${api})
target_link_libraries(longpole_shared PRIVATE lp_engine)
target_link_options(longpole_shared PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
set_target_properties(longpole_shared PROPERTIES OUTPUT_NAME longpole
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(guest_process)
