lp_tests(USES lp_sim graph_support)
