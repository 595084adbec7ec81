lp_tests(USES lp_engine sim_core_support)
