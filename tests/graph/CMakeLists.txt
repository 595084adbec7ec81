lp_tests(USES lp_graph lp_sim)
