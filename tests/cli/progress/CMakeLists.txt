lp_tests(USES lp_cli)
