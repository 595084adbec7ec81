lp_tests(USES lp_sim sim_guest_support)
lp_link(test_sim_isa_aarch64 PACKAGES unicorn)
