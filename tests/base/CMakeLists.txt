lp_tests(USES lp_base)
