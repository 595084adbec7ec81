lp_tests(USES lp_model lp_scenarios)
