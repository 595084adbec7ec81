lp_tests(USES lp_engine)
