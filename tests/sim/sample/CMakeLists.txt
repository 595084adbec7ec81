lp_tests(USES lp_sim)
