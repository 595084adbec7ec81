lp_tests(USES lp_host)
