lp_library(lp_sim FOLDERS guest guest/linux isa/x86/engine core USES lp_schema)
# A library joins as soon as its folder defines it.
foreach(library lp_isa lp_locator lp_costs lp_scenarios lp_tracer)
  target_link_libraries(lp_sim PUBLIC $<TARGET_NAME_IF_EXISTS:${library}>)
endforeach()
