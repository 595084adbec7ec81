# These start first, so that no processor is left alone with one at the end.
set(LP_LONG_TESTS cli_report_page_report cli_mishaps_outputs docs_commands graph_properties
  graph_rules sim_guest_programs)

# Tests mirror the source folders. Each folder with a CMakeLists.txt is picked up.
file(GLOB_RECURSE lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CMakeLists.txt)
list(REMOVE_ITEM lists CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
