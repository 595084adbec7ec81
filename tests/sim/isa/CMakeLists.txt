lp_tests(USES lp_sim sim_guest_support)
