lp_tests(USES lp_engine graph_support)
