add_compile_options(--coverage -fprofile-update=single)
# Guests run in forked children that leave by _exit(), which would lose their counts.
add_library(lp_coverage_exit OBJECT ${PROJECT_SOURCE_DIR}/tests/support/coverage/exit.c)
add_link_options(--coverage LINKER:--wrap=_exit)
link_libraries(lp_coverage_exit $<TARGET_OBJECTS:lp_coverage_exit>)
