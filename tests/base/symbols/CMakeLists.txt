lp_tests(USES lp_symbols)
