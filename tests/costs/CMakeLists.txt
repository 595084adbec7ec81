lp_tests(USES lp_costs lp_mfir)
