# A guest's processes leave by _exit(), which would lose their counts.
set(wrapper ${PROJECT_BINARY_DIR}/coverage_exit.o)
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
  ${CMAKE_C_COMPILER} -fPIC -c -o ${wrapper} ${PROJECT_SOURCE_DIR}/tests/support/coverage/exit.c)
add_compile_options(--coverage -fprofile-update=single)
add_link_options(--coverage LINKER:--wrap=_exit ${wrapper})
