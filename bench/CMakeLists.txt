# Benchmarks are scripts that bench/run starts. A C file here is a helper for one of them, built
# with the tests as bench/NAME and linked with everything.
file(GLOB helpers CONFIGURE_DEPENDS *.c)
foreach(source ${helpers})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
  lp_link(bench_${name} USES lp_engine lp_test_support)
endforeach()
