lp_tests(USES longpole_shared)
