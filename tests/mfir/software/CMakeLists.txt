lp_tests(USES lp_software)
