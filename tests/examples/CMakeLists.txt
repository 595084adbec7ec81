lp_tests()
add_dependencies(test_examples_case_studies examples)
