lp_tests()
