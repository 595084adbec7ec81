lp_tests(USES lp_mfir)
