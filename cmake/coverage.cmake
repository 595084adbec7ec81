# Guests run in forked children that leave by _exit(), which would lose their counts.
add_library(lp_coverage_exit STATIC ${PROJECT_SOURCE_DIR}/tests/support/coverage/exit.c)
link_libraries($<BUILD_INTERFACE:lp_coverage_exit>)
add_compile_options(--coverage -fprofile-update=single)
add_link_options(--coverage LINKER:--wrap=_exit,--undefined=__wrap__exit)
