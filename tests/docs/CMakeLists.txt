lp_python_tests()
