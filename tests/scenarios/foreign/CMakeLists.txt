lp_tests(USES lp_scenarios)
