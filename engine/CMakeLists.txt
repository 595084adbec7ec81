file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(lp_engine STATIC ${sources} ${PROJECT_SOURCE_DIR}/base/error.c)
foreach(library lp_schema lp_tracer lp_host lp_mfir lp_scenarios lp_costs lp_isa lp_locator lp_guest
    lp_core lp_sim lp_graph)
  list(APPEND stages $<TARGET_NAME_IF_EXISTS:${library}>)
endforeach()
lp_link(lp_engine USES ${stages} ${CMAKE_DL_LIBS} PACKAGES jansson sqlite3 gsl)
