lp_tests(USES lp_cli)
# See stand_ins.c.
target_link_options(fuzz_support INTERFACE
  LINKER:--wrap=lp_library_open,--wrap=posix_spawnp,--wrap=lp_catch_interrupt
  LINKER:--undefined=__wrap_lp_library_open)

if(LONGPOLE_FUZZ)
  add_executable(longpole-fuzz fuzzer/main.c)
  target_link_libraries(longpole-fuzz PRIVATE fuzz_support)
  target_link_options(longpole-fuzz PRIVATE -fsanitize=fuzzer)
  set_target_properties(longpole-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
