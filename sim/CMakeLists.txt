add_subdirectory(sample)
add_subdirectory(guest)
lp_library(lp_sim FOLDERS core USES lp_guest lp_engines lp_costs lp_scenarios lp_tracer lp_mfir)
target_sources(lp_sim PRIVATE guest/program.c)
