lp_tests(USES lp_graph)
